# A strategic merge patch for the Deployment argocd-repo-server: the sidecar that runs helm.yaml.
spec:
  template:
    spec:
      containers:
        - name: projectgate-helm
          # The Containerfile's `diff` target: projectgate, a shell and helm.
          image: projectgate:0.2.0-diff
          command: [/var/run/argocd/argocd-cmp-server]
          env:
            - {name: HOME, value: /tmp}
          securityContext:
            runAsNonRoot: true
            runAsUser: 999
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: var-files, mountPath: /var/run/argocd}
            - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
            - {name: projectgate-helm-plugin, mountPath: /home/argocd/cmp-server/config}
            - {name: projectgate-helm-tmp, mountPath: /tmp}
            - {name: projectgate-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - name: projectgate-helm-plugin
          configMap: {name: projectgate-helm-plugin}
        - name: projectgate-helm-tmp
          emptyDir: {}
        # Only the sidecar gets the token: the repo server's own container stays without one.
        - name: projectgate-token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
