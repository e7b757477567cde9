apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [disruption-budgets]
covers: [disruption-budgets]
project: team-a
namespace: shop
inventory:
  - &budget
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web, namespace: shop}
    spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: stores, namespace: shop}
    spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [db, cache]}]}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all, namespace: batch}, spec: {selector: {}}}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: none, namespace: blog}, spec: {minAvailable: 1}}
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, labels: {app: web}}
  spec:
    replicas: 2
    template: {metadata: {labels: {app: web, version: v1}}, spec: {containers: [{name: web}]}}
cases:
  - name: a budget selects the pods
    expect: allow
  - name: by an expression
    patch: {kind: StatefulSet, spec: {template: {metadata: {labels: {app: db}}}}}
    expect: allow
  - name: the labels of the pods count, not those of the workload
    patch: {spec: {template: {metadata: {labels: {app: api}}}}}
    expect: deny
    rules: [budget-exists]
    message: Add a PodDisruptionBudget that selects the pods of this Deployment. It needs one from 2 replicas on.
  - name: a budget in another namespace
    namespace: other
    expect: deny
  - name: an empty selector selects every pod
    namespace: batch
    expect: allow
  - name: a missing selector selects none
    namespace: blog
    expect: deny
  - name: one replica needs no budget
    namespace: other
    patch: {spec: {replicas: 1}}
    expect: allow
  - name: nor does a workload without replicas
    namespace: other
    patch: {kind: DaemonSet, spec: {replicas: null}}
    expect: allow
  - name: nor a Rollout without pods of its own
    namespace: other
    patch: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: null, workloadRef: {name: web}}}
    expect: allow
  - name: a budget that allows an eviction
    object: *budget
    expect: allow
  - name: no pod may be unavailable
    object: *budget
    patch: {spec: {maxUnavailable: 0}}
    expect: deny
    rules: [budget-allows-eviction]
  - name: the same as a share
    object: *budget
    patch: {spec: {maxUnavailable: 0%}}
    expect: deny
  - name: every pod must be available
    object: *budget
    patch: {spec: {maxUnavailable: null, minAvailable: 100%}}
    expect: deny
