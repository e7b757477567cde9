apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [pod-security-restricted]
covers: [pod-security-restricted]
project: team-a
namespace: shop
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
    containers:
      - name: web
        securityContext: &locked {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
cases:
  - name: a locked-down pod
    expect: allow
  - name: the baseline applies too
    patch: {spec: {hostPID: true}}
    expect: deny
    rules: [baseline-host-namespaces]
  - name: a container that sets nothing
    patch: {spec: {securityContext: null, containers: [{name: bare}]}}
    expect: deny
    rules: [restricted-privilege-escalation, restricted-non-root, restricted-seccomp, restricted-capabilities]
    message: "Set securityContext.runAsNonRoot: true in container bare."
  - name: containers may set what the pod does not
    patch:
      spec:
        securityContext: null
        containers: [{name: web, securityContext: {<<: *locked, runAsNonRoot: true, seccompProfile: {type: Localhost}}}]
    expect: allow
  - name: a container overrides runAsNonRoot
    patch: {spec: {initContainers: [{name: setup, securityContext: {<<: *locked, runAsNonRoot: false}}]}}
    expect: deny
    rules: [restricted-non-root]
  - name: user 0
    patch: {spec: {securityContext: {runAsUser: 0}}}
    expect: deny
    rules: [restricted-user]
    message: in the pod
  - name: root in a user namespace
    patch: {spec: {hostUsers: false, securityContext: {runAsUser: 0, runAsNonRoot: false}}}
    expect: allow
  - name: an unmasked /proc, even in a user namespace
    patch: {spec: {hostUsers: false, containers: [{name: web, securityContext: {<<: *locked, procMount: Unmasked}}]}}
    expect: deny
    rules: [restricted-proc-mount]
    message: container web
  - name: a capability that the baseline allows
    patch: {spec: {containers: [{name: web, securityContext: {<<: *locked, capabilities: {drop: [ALL], add: [KILL]}}}]}}
    expect: deny
    rules: [restricted-capabilities]
    message: container web
  - name: an NFS volume
    patch: {spec: {volumes: [{name: shared, nfs: {server: files, path: /}}]}}
    expect: deny
    rules: [restricted-volumes]
    message: volume shared
  - name: a volume without a source, which the API server makes an emptyDir
    patch: {spec: {volumes: [{name: scratch}, {name: settings, configMap: {name: web}}]}}
    expect: allow
  - name: a Windows pod needs no Linux settings
    patch: {spec: {os: {name: windows}, securityContext: {seccompProfile: null}, containers: [{name: web}]}}
    expect: allow
