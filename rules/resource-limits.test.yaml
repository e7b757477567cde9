apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [resource-limits]
      params:
        maxLimits: {cpu: 0.7, memory: 2Gi}
covers: [resource-limits]
project: team-a
namespace: shop
object:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    containers: [{name: web, resources: {limits: {cpu: 700m, memory: 2048Mi}}}]
cases:
  - name: exactly the maximum, spelt differently
    expect: allow
  - name: an ephemeral container cannot have limits
    patch: {spec: {ephemeralContainers: [{name: debug}]}}
    expect: allow
  - name: an init container without a memory limit
    patch: {spec: {initContainers: [{name: setup, resources: {limits: {cpu: 100m}}}]}}
    expect: deny
    rules: [limits-set]
    message: Set resources.limits.memory in container setup.
  - name: a limit of zero is none
    patch: {spec: {containers: [{name: web, resources: {limits: {cpu: "0", memory: 1Gi}}}]}}
    expect: deny
    rules: [limits-set]
  - name: a limit that is lower only as text
    patch: {spec: {containers: [{name: web, resources: {limits: {cpu: 100m, memory: 16Gi}}}]}}
    expect: deny
    rules: [limits-within-maximum]
    message: Lower resources.limits.memory of container web to 2Gi or less.
  - name: the pod's limits stand in for its containers'
    patch: {spec: {resources: {limits: {cpu: 500m, memory: 1Gi}}, containers: [{name: web}]}}
    expect: allow
  - name: the pod's limits have the same maximum
    patch: {spec: {resources: {limits: {cpu: 1, memory: 1Gi}}, containers: [{name: web}]}}
    expect: deny
    message: resources.limits.cpu of the pod
