projectgate_library(policy PUBLIC base PRIVATE ${JQ_LIBRARY})
projectgate_embed(policy jq_helpers policy/helpers/*.jq)
projectgate_embed(policy rule_sets rules/*.rules.yaml)
projectgate_embed(policy builtin_kinds policy/builtin_kinds.txt)
