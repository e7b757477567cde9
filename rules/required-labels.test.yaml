apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies:
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-a}
    spec:
      use: [required-labels]
      params:
        requiredLabels: {team: "{project}", tier: [front*, backend], example.com/owner: "*"}
        requiredPodLabels: [app]
  - apiVersion: projectgate.dev/v1alpha1
    kind: ProjectPolicy
    metadata: {name: team-b}
    spec:
      use: [required-labels]
      params: {requiredLabels: [team, tier], labelledKinds: ["*Set", Service]}
covers: [required-labels]
project: team-a
namespace: shop
object:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, labels: {team: team-a, tier: frontend, example.com/owner: ada}}
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web}]}}}
cases:
  - name: every label, with a value that fits
    expect: allow
  - name: no labels at all, on any kind
    object: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
    expect: deny
    rules: [labels-set]
    message: Set the label example.com/owner, team (to team-a), tier (to front* or backend).
  - name: another project's name
    patch: {metadata: {labels: {team: team-b}}}
    expect: deny
    message: Set the label team (to team-a).
  - name: an empty value is none
    patch: {metadata: {labels: {example.com/owner: ""}}}
    expect: deny
  - name: a label of the workload does not reach its pods
    patch: {metadata: {labels: {app: web}}, spec: {template: {metadata: null}}}
    expect: deny
    rules: [pod-labels-set]
    message: Set the label app on the pods.
  - name: a Rollout without pods of its own
    patch: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {template: null, workloadRef: {name: web}}}
    expect: allow
  - name: a Scale cannot have labels
    object: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web}, spec: {replicas: 2}}
    expect: allow
  - name: a list of keys takes any value
    project: team-b
    patch: {kind: StatefulSet}
    expect: allow
  - name: but needs each
    project: team-b
    patch: {kind: StatefulSet, metadata: {labels: {tier: null}}}
    expect: deny
    message: Set the label tier.
  - name: a kind that is not listed
    project: team-b
    object: *settings
    expect: allow
