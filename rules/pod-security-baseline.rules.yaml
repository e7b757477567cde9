# The baseline level of the Pod Security Standards, as of Kubernetes 1.37.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: pod-security-baseline
spec:
  defs: |
    # Each of these gives what is at fault, so that a rule and its message cannot disagree.
    def contexts(fault):
      (podspec | select(.securityContext | fault) | "the pod"),
      (containers | select(.securityContext | fault) | "container \(.name)");
    def unconfined: . != null and .type != "RuntimeDefault" and .type != "Localhost";

    def host_namespaces:
      podspec | (select(.hostNetwork) | "hostNetwork"), (select(.hostPID) | "hostPID"), (select(.hostIPC) | "hostIPC");
    def privileged: containers | select(.securityContext.privileged) | .name;
    def host_processes: contexts(.windowsOptions.hostProcess);
    def extra_capabilities:
      [containers | .securityContext.capabilities.add | values[]]
      - ["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP",
         "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"]
      | .[];
    def host_paths: podspec | .volumes | values[] | select(.hostPath != null) | .name;
    def host_ports: containers | select(.ports | values[] | (.hostPort // 0) != 0) | .name;
    def probed_hosts:
      containers
      | select((.livenessProbe, .readinessProbe, .startupProbe, .lifecycle.postStart, .lifecycle.preStop)
               | values | (.httpGet.host, .tcpSocket.host) | . != null and . != "")
      | .name;
    def apparmor_overrides: contexts(.appArmorProfile | unconfined);
    def apparmor_annotations:
      podtemplate | .metadata.annotations | values | . as $annotations
      | keys[] | select(startswith("container.apparmor.security.beta.kubernetes.io/"))
      | select($annotations[.] // "" | . != "" and . != "runtime/default" and (startswith("localhost/") | not))
      | "annotation \(.)";
    def selinux_overrides:
      contexts(.seLinuxOptions | . != null and (
        (.user // "") != "" or (.role // "") != ""
        or [.type // ""] - ["", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"] != []));
    def unmasked_proc:
      select(podspec.hostUsers != false) | containers | select((.securityContext.procMount // "Default") != "Default") | .name;
    def seccomp_overrides: contexts(.seccompProfile | unconfined);
    def unsafe_sysctls:
      [podspec | .securityContext.sysctls | values[] | .name]
      - ["kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.ip_local_reserved_ports",
         "net.ipv4.ip_unprivileged_port_start", "net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout",
         "net.ipv4.tcp_keepalive_intvl", "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_keepalive_time",
         "net.ipv4.tcp_notsent_lowat", "net.ipv4.tcp_rmem", "net.ipv4.tcp_slow_start_after_idle",
         "net.ipv4.tcp_syncookies", "net.ipv4.tcp_wmem"]
      | .[];
  require:
    - selects: workloads
      validation:
        - name: baseline-host-namespaces
          jq: '[host_namespaces] == []'
          messageJq: '"A pod may not share the namespaces of its node. Remove \(_listed(host_namespaces))."'
        - name: baseline-privileged
          jq: '[privileged] == []'
          messageJq: '"Remove securityContext.privileged from container \(_listed(privileged))."'
        - name: baseline-host-process
          jq: '[host_processes] == []'
          messageJq: '"Remove securityContext.windowsOptions.hostProcess from \(_listed(host_processes))."'
        - name: baseline-capabilities
          jq: '[extra_capabilities] == []'
          messageJq: '"Remove \(_listed(extra_capabilities)) from securityContext.capabilities.add."'
        - name: baseline-host-path
          jq: '[host_paths] == []'
          messageJq: '"Volume \(_listed(host_paths)) is a hostPath. Use an emptyDir or a PersistentVolumeClaim."'
        - name: baseline-host-ports
          jq: '[host_ports] == []'
          messageJq: '"Remove hostPort from container \(_listed(host_ports)), and use a Service."'
        - name: baseline-probe-host
          jq: '[probed_hosts] == []'
          messageJq: '"Remove host from the probes and lifecycle hooks of container \(_listed(probed_hosts))."'
        - name: baseline-apparmor
          jq: '[apparmor_overrides] == []'
          messageJq: '"Use the runtime default or a localhost AppArmor profile in \(_listed(apparmor_overrides))."'
        # Apart from the fields, because it reads every annotation, and `existingViolations` goes by what a rule reads.
        - name: baseline-apparmor
          jq: '[apparmor_annotations] == []'
          messageJq: '"Use the runtime default or a localhost AppArmor profile in \(_listed(apparmor_annotations))."'
        - name: baseline-selinux
          jq: '[selinux_overrides] == []'
          messageJq: >-
            "In the seLinuxOptions of \(_listed(selinux_overrides)), remove user and role, and leave type out or use
            container_t, container_init_t, container_kvm_t or container_engine_t."
        - name: baseline-proc-mount
          jq: '[unmasked_proc] == []'
          messageJq: '"Remove securityContext.procMount from container \(_listed(unmasked_proc)), or set hostUsers: false."'
        - name: baseline-seccomp
          jq: '[seccomp_overrides] == []'
          messageJq: '"Set seccompProfile.type to RuntimeDefault or Localhost in \(_listed(seccomp_overrides))."'
        - name: baseline-sysctls
          jq: '[unsafe_sysctls] == []'
          messageJq: '"Remove \(_listed(unsafe_sysctls)) from securityContext.sysctls: only the safe set is allowed."'
