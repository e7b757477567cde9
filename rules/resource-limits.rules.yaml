# Every container has limits, and none is above the maximum.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: resource-limits
spec:
  params:
    requiredLimits: [cpu, memory]
    maxLimits: {}
  defs: |
    # An ephemeral container cannot have resources.
    def sized_containers: (.containers, .initContainers) | values[];
    # A limit of zero is no limit.
    def limits($resource): .resources.limits[$resource] | . != null and quantity > 0;

    def missing_limits:
      podspec | ($params.requiredLimits | _one_or_many) as $resource
      | select(limits($resource) | not)
      | sized_containers | select(limits($resource) | not)
      | "resources.limits.\($resource) in container \(.name)";
    def excessive_limits:
      podspec | ($params.maxLimits | to_entries[]) as {key: $resource, value: $most}
      | (["the pod", .], (sized_containers | ["container \(.name)", .])) as [$owner, {resources: {limits: $limits}}]
      | select($limits[$resource] | values | quantity > ($most | quantity))
      | "resources.limits.\($resource) of \($owner) to \($most) or less";
  require:
    - group: ""
      kind: Pod
      validation: &checks
        - name: limits-set
          jq: '[missing_limits] == []'
          messageJq: '"Set \(_listed(missing_limits))."'
        - name: limits-within-maximum
          jq: '[excessive_limits] == []'
          messageJq: '"Lower \(_listed(excessive_limits))."'
    - {group: "", kind: PodTemplate, validation: *checks}
    - {group: "", kind: ReplicationController, validation: *checks}
    - {group: apps, kind: Deployment, validation: *checks}
    - {group: apps, kind: "*Set", validation: *checks}
    - {group: batch, kind: "*Job", validation: *checks}
    - {group: argoproj.io, kind: Rollout, validation: *checks}
