# Draining a node neither takes all of a workload's replicas down, nor waits for ever.
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata:
  name: disruption-budgets
spec:
  params:
    budgetFromReplicas: 2
  defs: |
    # jq holds any text to be greater than any number, so a quoted "2" would switch the rule off.
    def needs_budget:
      .spec.replicas != null and .spec.replicas >= ($params.budgetFromReplicas | tonumber) and podtemplate != null;
  lookups:
    - {name: disruptionBudgets, group: policy, kind: PodDisruptionBudget}
  require:
    - selects: workloads
      validation:
        - name: budget-exists
          jq: (needs_budget | not) or (podtemplate.metadata.labels | selected_by($lookups.disruptionBudgets[].spec.selector))
          messageJq: >-
            "Add a PodDisruptionBudget that selects the pods of this \(.kind). It needs one from
            \($params.budgetFromReplicas) replicas on."
    - group: policy
      kind: PodDisruptionBudget
      validation:
        - name: budget-allows-eviction
          jq: .spec | .maxUnavailable != 0 and .maxUnavailable != "0%" and .minAvailable != "100%"
          message: This budget allows no eviction, so no node with its pods can be drained. Use maxUnavailable of 1 or more.
