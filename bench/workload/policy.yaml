# The spec of each project's ProjectPolicy. rules.rego and admission-policy.yaml say the same.
params:
  registry: registry.example.com/
  maxReplicas: 10
require:
  - group: apps
    kind: Deployment
    validation:
      - {name: registry, jq: 'all(images; startswith($params.registry))'}
      - {name: no-latest, jq: 'all(images; endswith(":latest") | not)'}
      - {name: replicas, jq: '(.spec.replicas // 1) <= $params.maxReplicas'}
      - {name: team-label, jq: '.metadata.labels.team == $project'}
      - {name: unprivileged, jq: 'all(containers; .securityContext.privileged != true)'}
      - {name: non-root, jq: 'podspec.securityContext.runAsNonRoot == true'}
      - {name: no-host-network, jq: 'podspec.hostNetwork != true'}
      - {name: no-host-path, jq: 'all(podspec.volumes[]?; has("hostPath") | not)'}
      - {name: memory-limit, jq: 'all(containers; (.resources.limits.memory | quantity) <= 2147483648)'}
      - {name: same-account, jq: '$oldObject == null or (changed(.spec.template.spec.serviceAccountName) | not)'}
  - group: ""
    kind: ConfigMap
    validation:
      - {name: team-label, jq: '.metadata.labels.team == $project'}
  - group: apiextensions.k8s.io
    kind: CustomResourceDefinition
    validation:
      - {name: not-preinstalled, jq: '.spec.group != "argoproj.io"'}
