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
      | def excessive: select(.resources.limits[$resource] | values | quantity > ($most | quantity));
        (excessive | "the pod"), (sized_containers | excessive | "container \(.name)")
      | "resources.limits.\($resource) of \(.) to \($most) or less";
  require:
    - selects: workloads
      validation:
        - name: limits-set
          jq: '[missing_limits] == []'
          messageJq: '"Set \(_listed(missing_limits))."'
        - name: limits-within-maximum
          jq: '[excessive_limits] == []'
          messageJq: '"Lower \(_listed(excessive_limits))."'
