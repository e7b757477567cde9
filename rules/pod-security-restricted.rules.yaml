# The restricted level of the Pod Security Standards, as of Kubernetes 1.37.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: pod-security-restricted
spec:
  use: [pod-security-baseline]
  defs: |
    def linux_containers: select(podspec.os.name != "windows") | containers;
    # In a user namespace, root in the pod is not root on the node.
    def with_host_users: select(podspec.hostUsers != false);

    def other_volumes:
      podspec | .volumes | values[]
      | select([to_entries[] | select(.value != null) | .key]
               - ["name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim",
                  "projected", "secret"] != [])
      | .name;
    def escalating: linux_containers | select(.securityContext.allowPrivilegeEscalation != false) | .name;
    def maybe_root:
      with_host_users | podspec.securityContext.runAsNonRoot as $pod
      | (select($pod == false) | "the pod"),
        (containers | select(.securityContext.runAsNonRoot | . == false or (. == null and $pod != true))
         | "container \(.name)");
    def user_zero:
      with_host_users
      | (podspec | select(.securityContext.runAsUser == 0) | "the pod"),
        (containers | select(.securityContext.runAsUser == 0) | "container \(.name)");
    def without_seccomp:
      select(podspec.securityContext.seccompProfile == null)
      | linux_containers | select(.securityContext.seccompProfile == null) | .name;
    def capable:
      linux_containers
      | select(.securityContext.capabilities
               | ["ALL"] - (.drop // []) != [] or (.add // []) - ["NET_BIND_SERVICE"] != [])
      | .name;
    def unmasked_proc: containers | select((.securityContext.procMount // "Default") != "Default") | .name;
  require:
    - selects: workloads
      validation:
        - name: restricted-volumes
          jq: '[other_volumes] == []'
          messageJq: >-
            "Make volume \(_listed(other_volumes)) a configMap, csi, downwardAPI, emptyDir, ephemeral, image,
            persistentVolumeClaim, projected or secret volume."
        - name: restricted-privilege-escalation
          jq: '[escalating] == []'
          messageJq: '"Set securityContext.allowPrivilegeEscalation: false in container \(_listed(escalating))."'
        - name: restricted-non-root
          jq: '[maybe_root] == []'
          messageJq: '"Set securityContext.runAsNonRoot: true in \(_listed(maybe_root))."'
        - name: restricted-user
          jq: '[user_zero] == []'
          messageJq: '"Set securityContext.runAsUser to another user than 0 in \(_listed(user_zero))."'
        - name: restricted-seccomp
          jq: '[without_seccomp] == []'
          messageJq: >-
            "Set securityContext.seccompProfile.type: RuntimeDefault in the pod, or in container
            \(_listed(without_seccomp))."
        - name: restricted-capabilities
          jq: '[capable] == []'
          messageJq: >-
            "Set securityContext.capabilities.drop: [ALL] in container \(_listed(capable)), and add nothing but
            NET_BIND_SERVICE."
        - name: restricted-proc-mount
          jq: '[unmasked_proc] == []'
          messageJq: '"Remove securityContext.procMount from container \(_listed(unmasked_proc))."'
