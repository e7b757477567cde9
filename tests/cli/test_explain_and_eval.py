import json

import pytest

from harness.api import ref

POLICY = """\
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a, namespace: argocd}
spec:
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist:
    - {group: extensions, kind: CustomResourceDefinition}
    - {group: "", kind: Namespace, validation: [{jq: .metadata.name == "a"}, {jq: .spec == null}]}
---
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {name: team-a, namespace: argocd}
spec:
  defs: "def twice: 2 * .;"
  params: {most: 4}
  use: [pod-security-baseline]
  require:
    - group: ""
      kind: Secret
      validation:
        - {name: short, jq: (.stringData.token | length) < $params.most and .type == "Opaque"}
        - {name: numeric, jq: (.stringData.token | tonumber) > 0}
        - {name: labelled, jq: .metadata.labels != null}
  exceptions: [{rule: labelled, reason: not yet}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec: {project: team-a, destination: {server: "https://kubernetes.default.svc", namespace: shop}}
operation: {sync: {}}
"""
SETTINGS = ref("v1", "ConfigMap", "settings", "shop", data={"size": "1"})


@pytest.fixture
def with_policy(projectgate, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    return lambda command, obj, *arguments: projectgate(command, "-p", "policy.yaml", *arguments, "-",
                                                        stdin=json.dumps(obj), cwd=tmp_path)


def test_explain_says_why_an_entry_for_the_kind_does_not_select_it(with_policy):
    result = with_policy("explain", ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a.example.com"))
    assert result.returncode == 1
    assert 'does not select it: its group is "extensions", not "apiextensions.k8s.io"' in result.stdout


def test_explain_shows_where_an_entry_stopped(with_policy):
    result = with_policy("explain", ref("v1", "Namespace", "b"), "--operation", "DELETE")
    assert result.returncode == 1
    assert ('judged as an UPDATE: does not hold\n    false  .metadata.name == "a"\n      .metadata.name = "b"\n'
            "    not run  .spec == null\n") in result.stdout


def test_explain_shows_the_values_of_a_built_in_rule_only_if_it_objects(with_policy):
    result = with_policy("explain", ref("v1", "Pod", "web", "shop", spec={"hostPID": True, "containers": [{"name": "a"}]}))
    assert "podspec | .hostPID = true\n" in result.stdout
    assert "    true   baseline-privileged\n    true   baseline-host-process\n" in result.stdout


def test_explain_hides_the_values_of_a_secret(with_policy):
    result = with_policy("explain", ref("v1", "Secret", "s", "shop", type="Opaque", stringData={"token": "hunter2"}))
    assert "hunter2" not in result.stdout + result.stderr
    for line in [".stringData.token = (hidden in a Secret)", '.type = "Opaque"', "$params.most = 4", "error  numeric",
                 "excepted  labelled", "not yet"]:
        assert line in result.stdout


def test_explain_attributes_as_the_webhook_does(with_policy):
    tracked = json.loads(json.dumps(SETTINGS))
    tracked["metadata"]["annotations"] = {"argocd.argoproj.io/tracking-id": "shop:/ConfigMap:shop/settings"}
    for obj, flags, exit_code, line in [(tracked, [], 0, "attributed to project team-a, Application shop (evidence:"),
                                        (SETTINGS, [], 1, "unattributed:"),
                                        (SETTINGS, ["--user", "someone"], 0, "not gated:")]:
        result = with_policy("explain", obj, "--attribute", *flags)
        assert result.returncode == exit_code and line in result.stdout, result.stdout + result.stderr


def test_eval_has_what_a_rule_of_the_policy_has(with_policy, tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(SETTINGS | {"data": {"size": "2"}}))
    result = with_policy("eval", SETTINGS, "--old", "old.json",
                         "[($params.most | twice), $project, $operation, $namespace, changed(.data), changed(.kind)]")
    assert json.loads(result.stdout) == [8, "team-a", "UPDATE", "shop", True, False]


def test_eval_prints_each_result_and_says_if_there_is_not_exactly_one(projectgate):
    result = projectgate("eval", "1, 2", check=True)
    assert result.stdout == "1\n2\n" and "2 results" in result.stderr


@pytest.mark.parametrize("expression, cause", [(".a ==", "does not compile"), ("$ENV.HOME", "ENV"),
                                               ("images", "ConfigMap shop/settings: "), ("def f: f; f", "250 ms")])
def test_eval_reports_an_expression_that_cannot_run(projectgate, expression, cause):
    result = projectgate("eval", expression, "-", stdin=json.dumps(SETTINGS))
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
