import json
from xml.etree import ElementTree

import pytest
import yaml

from harness.api import ref

POLICY = """\
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a}
spec:
  destinations: [{server: "https://one.example.com", namespace: "*"}]
---
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {name: team-a}
spec:
  use: [pinned-images]
  require:
    - group: ""
      kind: ConfigMap
      validation:
        - {name: small, jq: (.data.size | tonumber) < 5, message: Make it smaller.}
  namespaceResourceBlacklist:
    - group: ""
      kind: Service
      validation:
        - {name: known-writer, jq: '[$user, $app, $groups, $namespace] == ["u", "a", ["g"], "x"]'}
"""
SMALL = ref("v1", "ConfigMap", "small", data={"size": "1"})
LARGE = ref("v1", "ConfigMap", "large", data={"size": "9"})
BROKEN = ref("v1", "ConfigMap", "broken", data={"size": "many"})
BY_WRITER = {"object": ref("v1", "Service", "web"), "user": "u", "app": "a", "groups": ["g"], "namespace": "x"}


@pytest.fixture
def write_suite(tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    (tmp_path / "objects.yaml").write_text(yaml.safe_dump_all([SMALL, LARGE]))
    (tmp_path / "empty.yaml").write_text("# nothing\n")

    def write(*cases, file="policy.test.yaml", **fields):
        suite = {"apiVersion": "projectgate.dev/v1alpha1", "kind": "PolicyTest", "policies": ["policy.yaml"],
                 "cases": [{"name": "the case", **case} for case in cases], **fields}
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(yaml.safe_dump(suite))
        return tmp_path / file
    return write


def test_each_kind_of_expectation_can_pass_and_fail(projectgate, write_suite):
    failures = [
        ({"object": SMALL, "expect": "allow"}, ""),
        ({"object": LARGE, "expect": "deny", "rules": ["small"], "message": "smaller"}, ""),
        ({"object": BROKEN, "expect": "error"}, ""),
        ({"object": "objects.yaml", "select": {"name": "l*"}, "expect": "deny"}, ""),
        ({**BY_WRITER, "expect": "deny", "rules": ["known-writer"]}, ""),
        ({"object": SMALL, "server": "https://two.example.com", "expect": "deny"}, ""),
        ({"object": LARGE, "expect": "allow"}, "ConfigMap default/large: expected allow, got deny"),
        ({"object": SMALL, "expect": "warn"}, "expected warn, got allow"),
        ({"object": BROKEN, "expect": "deny"}, "expected deny, got error"),
        ({"object": LARGE, "expect": "deny", "rules": ["other"]}, "expected the rules [other], got [small]"),
        ({"object": LARGE, "expect": "deny", "message": "larger"}, 'no message contains "larger"'),
        ({"object": "objects.yaml", "expect": "deny"}, "ConfigMap default/small: expected deny"),
        ({"object": "objects.yaml", "select": {"kind": "Secret"}, "expect": "allow"}, "matches no object"),
        ({"object": "empty.yaml", "expect": "allow"}, "matches no object"),
        ({"expect": "allow"}, "matches no object"),
    ]
    result = projectgate("test", "-o", "json", write_suite(*(case for case, _ in failures)))
    assert result.returncode == 1
    for (case, failure), reported in zip(failures, json.loads(result.stdout)["results"], strict=True):
        assert reported["passed"] == (not failure) and failure in reported["message"], (case, reported)


def test_untested_rules_are_listed_and_fail_only_when_strict(projectgate, write_suite):
    suite = write_suite({"object": SMALL, "expect": "allow"})
    assert projectgate("test", suite.name, cwd=suite.parent, check=True).stdout == (
        "UNTESTED policy.yaml:16: small: no case makes this rule object\n"
        "UNTESTED policy.yaml:21: known-writer: no case exercises this rule\n"
        "1 passed, 0 failed, 2 untested\n")
    assert projectgate("test", "--strict", suite).returncode == 1
    covering = write_suite({"object": SMALL, "expect": "allow"}, covers=["pinned-images"])
    assert "image-pinned: no case exercises" in projectgate("test", covering).stdout


def test_the_suites_of_a_folder_share_their_coverage(projectgate, write_suite, tmp_path):
    write_suite({"object": LARGE, "expect": "deny"})
    write_suite({**BY_WRITER, "expect": "deny"}, file="more/other.test.yaml", policies=["../policy.yaml"])
    assert projectgate("test", "--strict", tmp_path, check=True).stdout == "2 passed, 0 failed\n"


def test_junit_keeps_markup_as_text(projectgate, write_suite):
    suite = write_suite({"name": "<b> & co", "object": LARGE, "expect": "allow"}, {"object": SMALL, "expect": "allow"})
    result = projectgate("test", "-o", "junit", suite)
    cases = ElementTree.fromstring(result.stdout).iter("testcase")
    assert [(case.get("name"), case.find("failure") is not None) for case in cases] == [("<b> & co", True), ("the case", False)]
    assert result.returncode == 1 and "known-writer" in result.stderr


@pytest.mark.parametrize("case, fields, cause", [
    ({"expct": "allow"}, {}, "cases[0].expct: unknown field; did you mean expect?"),
    ({}, {}, "cases[0].expect: must be allow"),
    ({"expect": "allow", "rules": "small"}, {}, "cases[0].rules: must be a list"),
    ({"expect": "allow", "operation": "create"}, {}, "must be CREATE, UPDATE or DELETE"),
    ({"expect": "allow", "operation": "DELETE", "old": SMALL}, {}, "only an UPDATE has an old object"),
    ({"expect": "allow", "old": "objects.yaml"}, {}, "must be one object, not 2"),
    ({"expect": "allow", "object": "missing.yaml"}, {}, "missing.yaml"),
    ({"expect": "allow", "object": {"a": 1}}, {}, "policy.test.yaml:"),
    ({"expect": "allow", "select": {"name": "["}}, {}, "malformed glob"),
    ({"expect": "allow", "time": "soon"}, {}, "must be a date"),
    ({"expect": "allow", "project": "team-b"}, {}, "no AppProject team-b"),
    ({"expect": "allow"}, {"covers": ["app-of-apps"]}, "uses the rule set app-of-apps"),
    ({"expect": "allow"}, {"cases": []}, "at least one case"),
    ({"expect": "allow"}, {"policies": ["objects.yaml"], "project": "a"}, "holds no AppProject or ProjectPolicy"),
    ({"expect": "allow"}, {"kind": "Pod"}, "not a suite"),
    ({"expect": "allow"}, {"policies": [ref("projectgate.dev/v1alpha1", "ProjectPolicy", "a", spec={"mod": 1})]}, "mod"),
])
def test_a_suite_that_cannot_be_used_is_refused(projectgate, write_suite, case, fields, cause):
    result = projectgate("test", write_suite({"object": SMALL, **case}, **fields))
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr, result.stderr


def test_a_folder_without_suites_is_refused(projectgate, write_suite, tmp_path):
    result = projectgate("test", tmp_path)
    assert result.returncode == 2 and "holds no *.test.yaml" in result.stderr


def test_select_goes_by_the_namespace_that_an_object_gets(projectgate, write_suite):
    objects = {"object": "objects.yaml", "expect": "allow"}
    run = projectgate("test", write_suite(objects | {"select": {"namespace": "default", "name": "small"}},
                                          objects | {"select": {"namespace": "x", "name": "small"}, "namespace": "x"}))
    assert run.returncode == 0, run.stdout
    run = projectgate("test", write_suite(objects | {"select": {"namespace": "default"}, "namespace": "x"}))
    assert run.returncode == 1 and "matches no object" in run.stdout


def test_a_kind_that_a_policy_lists_as_cluster_scoped_is_judged_as_one(projectgate, write_suite):
    policy = ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a",
                 spec={"clusterResourceBlacklist": [{"group": "example.com", "kind": "Widget"}]})
    case = {"object": ref("example.com/v1", "Widget", "a"), "expect": "deny", "message": "clusterResourceBlacklist"}
    run = projectgate("test", write_suite(case, policies=[policy], project="team-a"))
    assert run.returncode == 0, run.stdout


def test_as_application_judges_by_the_projects_that_an_application_is_in(projectgate, write_suite):
    stays = ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a", spec={"applications": [
        {"name": "stays", "jq": '.spec.project == "team-a" and .metadata.namespace == "argocd"'}]})
    web = ref("argoproj.io/v1alpha1", "Application", "web", spec={"project": "team-a"})
    suite = write_suite({"expect": "allow"},
                        {"operation": "UPDATE", "patch": {"spec": {"project": "default"}}, "expect": "deny", "rules": ["stays"]},
                        {"object": SMALL, "asApplication": False, "project": "team-a", "expect": "allow"},
                        {"object": SMALL, "expect": "allow"},
                        policies=[stays], object=web, asApplication=True)
    report = json.loads(projectgate("test", "-o", "json", suite).stdout)
    assert [each["passed"] for each in report["results"]] == [True, True, True, False] and report["untested"] == []

    stray = write_suite({"object": web, "asApplication": True, "patch": {"spec": {"project": "gone"}},
                         "old": web | {"spec": {}}, "expect": "allow"})
    assert "hold no AppProject default or gone" in projectgate("test", stray).stderr
