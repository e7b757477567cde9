# Objects, and the pods of workloads, carry the listed labels.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: required-labels
spec:
  params:
    requiredLabels: null
    labelledKinds: ["*"]
    requiredPodLabels: []
  defs: |
    def wrong_labels($required):
      .metadata.labels as $labels
      | $required | if type == "object" then to_entries[] else {key: _one_or_many} end
      | (.key | _expanded) as $key | [.value | if . == null then "*" else _expanded end] as $globs
      | select($labels[$key] // "" | . == "" or (glob($globs) | not))
      | if $globs == ["*"] then $key else "\($key) (to \($globs | join(" or ")))" end;

    # A Scale and an Eviction are requests about another object, and have no labels of their own.
    def needs_labels: .kind | . != "Scale" and . != "Eviction" and glob($params.labelledKinds);
    def wrong_own_labels: select(needs_labels) | wrong_labels($params.requiredLabels);
    def wrong_pod_labels: podtemplate | values | wrong_labels($params.requiredPodLabels);
  require:
    - group: "*"
      kind: "*"
      validation:
        - name: labels-set
          jq: '[wrong_own_labels] == []'
          messageJq: '"Set the label \(_listed(wrong_own_labels))."'
    - selects: workloads
      validation:
        - name: pod-labels-set
          jq: '[wrong_pod_labels] == []'
          messageJq: '"Set the label \(_listed(wrong_pod_labels)) on the pods."'
