apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [pod-security-baseline]
covers: [pod-security-baseline]
project: team-a
namespace: shop
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    containers: [{name: web, image: "web:1"}]
cases:
  - name: a pod that sets nothing
    expect: allow
  - name: every allowed setting
    patch:
      metadata:
        annotations: {container.apparmor.security.beta.kubernetes.io/web: localhost/web}
      spec:
        hostNetwork: false
        securityContext:
          seccompProfile: {type: RuntimeDefault}
          seLinuxOptions: {type: container_engine_t, level: "s0:c1"}
          sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "60"}]
        volumes: [{name: shared, nfs: {server: files, path: /}}]
        containers:
          - name: web
            ports: [{containerPort: 80, hostPort: 0}]
            livenessProbe: {httpGet: {port: 80, host: ""}}
            securityContext:
              privileged: false
              procMount: Default
              appArmorProfile: {type: Localhost, localhostProfile: web}
              capabilities: {add: [CHOWN]}
    expect: allow
  - name: the node's namespaces
    patch: {spec: {hostPID: true, hostIPC: true, hostNetwork: true}}
    expect: deny
    rules: [baseline-host-namespaces]
    message: Remove hostIPC, hostNetwork, hostPID.
  - name: a privileged ephemeral container
    patch: {spec: {ephemeralContainers: [{name: debug, securityContext: {privileged: true}}]}}
    expect: deny
    rules: [baseline-privileged]
    message: container debug
  - name: a Windows host process
    patch: {spec: {securityContext: {windowsOptions: {hostProcess: true}}}}
    expect: deny
    rules: [baseline-host-process]
    message: from the pod
  - name: a capability beyond the default set
    patch: {spec: {initContainers: [{name: setup, securityContext: {capabilities: {add: [KILL, NET_RAW]}}}]}}
    expect: deny
    rules: [baseline-capabilities]
    message: Remove NET_RAW from
  - name: a hostPath volume
    patch: {spec: {volumes: [{name: logs, hostPath: {path: /var/log}}]}}
    expect: deny
    rules: [baseline-host-path]
    message: Volume logs
  - name: a host port
    patch: {spec: {containers: [{name: web, ports: [{containerPort: 80}, {containerPort: 81, hostPort: 81}]}]}}
    expect: deny
    rules: [baseline-host-ports]
    message: container web
  - name: a hook that calls another host
    patch: {spec: {containers: [{name: web, lifecycle: {preStop: {httpGet: {host: example.com, port: 80}}}}]}}
    expect: deny
    rules: [baseline-probe-host]
    message: container web
  - name: AppArmor switched off by its field
    patch: {spec: {securityContext: {appArmorProfile: {type: Unconfined}}}}
    expect: deny
    rules: [baseline-apparmor]
  - name: AppArmor switched off by its annotation
    patch: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined}}}
    expect: deny
    rules: [baseline-apparmor]
    message: in annotation container.apparmor
  - name: another SELinux type
    patch: {spec: {containers: [{name: web, securityContext: {seLinuxOptions: {type: spc_t}}}]}}
    expect: deny
    rules: [baseline-selinux]
    message: of container web
  - name: an SELinux role
    patch: {spec: {securityContext: {seLinuxOptions: {role: system_r}}}}
    expect: deny
    rules: [baseline-selinux]
  - name: an unmasked /proc
    patch: {spec: {containers: &unmasked [{name: web, securityContext: {procMount: Unmasked}}]}}
    expect: deny
    rules: [baseline-proc-mount]
    message: container web
  - name: an unmasked /proc in a user namespace
    patch: {spec: {hostUsers: false, containers: *unmasked}}
    expect: allow
  - name: seccomp switched off
    patch: {spec: {containers: [{name: web, securityContext: {seccompProfile: {type: Unconfined}}}]}}
    expect: deny
    rules: [baseline-seccomp]
    message: in container web
  - name: an unsafe sysctl
    patch: {spec: {securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}}}
    expect: deny
    rules: [baseline-sysctls]
    message: kernel.msgmax
  - name: every finding of a CronJob is reported
    object:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: backup}
      spec:
        jobTemplate:
          spec: {template: {spec: {hostPID: true, containers: [{name: backup, securityContext: {privileged: true}}]}}}
    expect: deny
    rules: [baseline-host-namespaces, baseline-privileged]
  - name: a pod that breaks the rules can still be pruned
    operation: DELETE
    patch: {spec: {hostPID: true}}
    expect: allow
