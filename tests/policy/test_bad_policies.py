"""A policy that cannot be used is refused with its file, line, field and cause."""

import pytest
import yaml

from harness.check import policy, project

HEADS = {"AppProject": "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: shop}\nspec:\n",
         "ProjectPolicy": "apiVersion: projectgate.dev/v1alpha1\nkind: ProjectPolicy\nmetadata: {name: shop}\nspec:\n"}
ENTRY = "  namespaceResourceWhitelist:\n    - group: apps\n      kind: Deployment\n"
AT = "spec.namespaceResourceWhitelist[0]"


def refusal(check, kind, body):
    """`body` starts at line 5."""
    rest = "---\n" + yaml.safe_dump(project()) if kind == "ProjectPolicy" else ""
    run = check(HEADS[kind] + body + "\n" + rest)
    assert (run.returncode, run.stdout) == (2, "")
    return run.stderr


@pytest.mark.parametrize("kind", HEADS)
@pytest.mark.parametrize("field, expected", [
    ("validations: [{jq: 'true'}]", f"8: {AT}.validations: unknown field; did you mean validation?"),
    ("validation:", f"8: {AT}.validation: is empty"),
    ("validation: {jq: 'true'}", f"8: {AT}.validation: must be a list, not a mapping"),
    ("validation: ['.a == 1']", f"8: {AT}.validation[0]: must be a mapping, not a string"),
    ("validation:\n        - name: a", f"9: {AT}.validation[0].jq: is missing"),
    ("validation:\n        - name: a\n          jq: true", f"10: {AT}.validation[0].jq: must be a string, not a boolean; quote"),
    ("validation:\n        - name: a\n          jq: .a ==", f"10: {AT}.validation[0].jq: does not compile: syntax error"),
    ("validation: [{jq: '# soon'}]", f"8: {AT}.validation[0].jq: does not compile: it is empty"),
    ("validation: [{jq: '.a == “b”'}]", f"8: {AT}.validation[0].jq: does not compile: unexpected character at 7"),
    ("validation: [{jq: 'true', messageJq: nope}]", f"8: {AT}.validation[0].messageJq: does not compile: nope/0"),
    ("validation: []\n      filters: []", f"9: {AT}.filters: is the older spelling"),
    ("operations: [PATCH]", f'8: {AT}.operations[0]: "PATCH" is no operation'),
    ("operations: []", f"8: {AT}.operations: names no operation"),
    ("namespace: 'shop['", f'8: {AT}.namespace: "shop[" is a malformed glob'),
    ("namespace:", f"8: {AT}.namespace: is empty"),
    ("name: ''", f"8: {AT}.name: is empty"),
    ("mode: warn", f"8: {AT}.mode: only a require or blacklist entry"),
    ("kind: Job", '8: the key "kind" is given twice'),
    ("<<: {kind: Job}", '8: `<<` overrides the key "kind" before it'),
])
def test_a_bad_entry(check, kind, field, expected):
    assert refusal(check, kind, f"{ENTRY}      {field}").startswith("error: policy.yaml:" + expected)


@pytest.mark.parametrize("kind, body, expected", [
    ("AppProject", "  namespaceResourceBlackList: []", "5: spec.namespaceResourceBlackList: unknown field; did you mean"),
    ("AppProject", "  require: []", "5: spec.require: an AppProject has no such field; move it to a ProjectPolicy"),
    ("AppProject", "clusterResourceBlacklist: []", "5: clusterResourceBlacklist: is outside spec"),
    ("AppProject", "  clusterResourceBlacklist: [{kind: Node}]", "5: spec.clusterResourceBlacklist[0].group: is missing"),
    ("AppProject", "  clusterResourceBlacklist: [{group: a, kind: b, namespace: c}]",
     "5: spec.clusterResourceBlacklist[0].namespace: cluster-scoped objects have no namespace"),
    ("AppProject", "  destinations: {server: '*'}", "5: spec.destinations: must be a list"),
    ("ProjectPolicy", "require: []", "5: require: unknown field"),
    ("ProjectPolicy", "  requires: []", "5: spec.requires: unknown field; did you mean require?"),
    ("ProjectPolicy", "  require: [{group: a, kind: b}]", "5: spec.require[0]: has no validation"),
    ("ProjectPolicy", "  require:\n    -", "spec.require[0]: is empty"),
    ("ProjectPolicy", "  clusterResourceWhitelist:", "5: spec.clusterResourceWhitelist: is empty; write [] to deny all"),
    ("ProjectPolicy", "  mode: Enforce", "5: spec.mode: must be enforce, warn or audit"),
    ("ProjectPolicy", "  projects: shop", "5: spec.projects: must be a list, not a string"),
    ("ProjectPolicy", "  projects: []", "5: spec.projects: names no project"),
    ("ProjectPolicy", "  params: [1]", "5: spec.params: must be a mapping"),
    ("ProjectPolicy", "  adoption: no", "5: spec.adoption: must be allow or deny"),
    ("ProjectPolicy", "  use: [baseline]", '5: spec.use[0]: there is no rule set "baseline"'),
    ("ProjectPolicy", "  exceptions: [{name: a}]", "5: spec.exceptions[0].rule: is missing"),
    ("ProjectPolicy", "  exceptions: [{rule: a, name: }]", "5: spec.exceptions[0].name: is missing; fill it in"),
    ("ProjectPolicy", "  exceptions: [{rule: a, expires: 01/02/2027}]", "5: spec.exceptions[0].expires: must be a date"),
    ("ProjectPolicy", "  exceptions: [{rule: a, expires: 2027-02-30}]", "5: spec.exceptions[0].expires: must be a date"),
    ("ProjectPolicy", "  secrets: [{name: a}]", "5: spec.secrets[0].namespace: is missing"),
    ("ProjectPolicy", "  defs: 'def a: 1; true'\n  require: [{group: a, kind: b, validation: [{jq: a}]}]",
     "6: spec.require[0].validation[0].jq: does not compile: spec.defs: only `def name: ...;` may stand here"),
])
def test_a_bad_spec(check, kind, body, expected):
    [line] = refusal(check, kind, body).splitlines()
    assert line.startswith("error: policy.yaml:") and expected in line


def test_every_fault_is_reported_at_once(check):
    errors = refusal(check, "ProjectPolicy", "  mode: loud\n  adoption: maybe\n  colour: red")
    assert sorted(line.split(":")[2] for line in errors.splitlines()) == ["5", "6", "7"]


@pytest.mark.parametrize("documents, expected", [
    ([project(), project()], "the AppProject shop is also defined at policy.yaml:1"),
    ([project("shop", {"annotations": {"projectgate.dev/inline-rules": "required"}})], "inline rules have vanished"),
    ([project(), {"apiVersion": "projectgate.dev/v1alpha1", "kind": "ProjectPolicies"}], "looks like the kind ProjectPolicy"),
    ([project(), {"apiVersion": "argoproj.io/v1alpha1", "kind": "ProjectPolicy"}], "looks like the kind ProjectPolicy"),
    *(([project(), {**policy(mode="warn"), "apiVersion": f"{group}/v1alpha1"}], "write apiVersion: projectgate.dev/v1alpha1")
      for group in ("projectgate.io", "policy.projectgate.dev", "project-gate.com", "example.com")),
    ([project(), {**policy(mode="warn"), "apiVersion": "projectgate.io/v1", "kind": "Policy"}], "the kind ProjectPolicy"),
    ([project(), {**project("depot"), "apiVersion": "argocd.io/v1alpha1"}], "looks like the kind AppProject"),
    ([project(), {"apiVersion": "argoproj.com/v1alpha1", "kind": "Application", "spec": {"project": "shop", "destination": {}}}],
     "looks like the kind Application"),
    ([{**project(), "kind": "Appproject"}], "looks like the kind AppProject"),
])
def test_a_project_or_policy_is_never_lost_in_silence(check, documents, expected):
    run = check(documents)
    assert run.returncode == 2 and expected in run.stderr


def test_another_products_kind_of_the_same_name_is_passed_over(check):
    others = [{"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "a"}, "spec": {"owner": "a", "mode": "b"}}
              for kind in ("ProjectPolicy", "AppProject", "Application")]
    assert check([project(), *others]).returncode == 0
