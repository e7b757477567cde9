# A Helm plugin whose parameters may be references. See docs/extend/plugin-env.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: projectgate-helm-plugin
  namespace: argocd
data:
  plugin.yaml: |
    apiVersion: argoproj.io/v1alpha1
    kind: ConfigManagementPlugin
    metadata:
      name: projectgate-helm
    spec:
      init:
        command: [helm, dependency, build]
      generate:
        # Outside Argo CD's namespace, an Application's name starts with its namespace and an underscore.
        command: [sh, -c]
        args:
          - >-
            exec projectgate plugin-env --helm --
            helm template . --include-crds --name-template="${ARGOCD_APP_NAME#*_}" --namespace="$ARGOCD_APP_NAMESPACE"
            --kube-version="$KUBE_VERSION" --api-versions="$KUBE_API_VERSIONS"
      parameters:
        static:
          - {name: helm-parameters, title: Helm parameters, collectionType: map}
          - {name: helm-value-files, title: Value files, collectionType: array}
