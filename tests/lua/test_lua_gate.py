"""The gate on an action's output, with files."""

import json

import pytest
from harness.api import ref
from harness.argocd import app_project
from lua_scripts import WIDGET, action_arguments, write

TRACKED = {**WIDGET, "metadata": {**WIDGET["metadata"], "annotations": {"argocd.argoproj.io/tracking-id": "web:x"}}}


def create(kind, metadata='name = "new"'):
    return f'{{operation = "create", resource = {{apiVersion = "v1", kind = "{kind}", metadata = {{{metadata}}}}}}}'


@pytest.fixture
def run(projectgate, tmp_path):
    project = app_project("team-a", destinations=[{"server": "*", "namespace": "team-a"}],
                          namespaceResourceBlacklist=[{"group": "", "kind": "Secret"}])
    policy = ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a", "argocd", spec={"require": [
        {"group": "example.com", "kind": "Widget", "validation": [
            {"name": "small-steps", "jq": ".spec.size - $oldObject.spec.size <= 2"},
            {"name": "not-both", "jq": "(.spec.a and .spec.b) | not"}]}]})
    rules = write(tmp_path / "rules.yaml", project, policy)

    def run_script(script, *flags, obj=TRACKED):
        return projectgate(*action_arguments(tmp_path, script, obj), "-p", rules, *flags)
    return run_script


@pytest.mark.parametrize("script, rules", [
    ("obj.spec.size = 3 return obj", [[]]),
    ("obj.spec.size = 4 return obj", [["small-steps"]]),
    ("return {}", []),
    (f"return {{{create('ConfigMap')}, {create('Secret')}}}", [[], ["namespaceResourceBlacklist"]]),
    (f"return {{{create('ConfigMap')}, {create('ConfigMap')}}}", [[], ["duplicate"]]),
    ("return {%s}" % create("ConfigMap", 'name = "new", namespace = "kube-system"'), [["destination"]]),
    ('obj.metadata.name = "other" return obj', [["patch-target"]]),
    ('obj.metadata.namespace = "team-b" return obj', [["patch-target"]]),
    ('obj.kind = "Gadget" return obj', [["patch-target"]]),
    ('obj.metadata.annotations["argocd.argoproj.io/tracking-id"] = "other:x" return obj', [["tracking-id"]]),
    ("obj.metadata.annotations = nil return obj", [["tracking-id"]]),
    ("""local function with(key)
          local copy = {apiVersion = obj.apiVersion, kind = obj.kind, metadata = obj.metadata}
          copy.spec = {size = 1, [key] = true}
          return {operation = "patch", resource = copy}
        end
        return {with("a"), with("b")}""", [[], ["not-both"]]),
])
def test_every_output_gets_its_own_verdict(run, script, rules):
    result = run(script, "-o", "json")
    report = json.loads(result.stdout)
    assert [operation["allowed"] for operation in report["operations"]] == [not names for names in rules]
    for operation, names in zip(report["operations"], rules):
        assert len(operation["findings"]) == len(names)
        assert all(name in finding["rule"] for name, finding in zip(names, operation["findings"])), operation
    assert (report["allowed"], result.returncode) == ((False, 1) if any(rules) else (True, 0))


def test_the_text_output_has_the_verdict_and_a_diff(run):
    lines = run("obj.spec.size = 9 return obj").stdout.splitlines()
    assert lines[0] == "patch Widget team-a/w: denied" and "small-steps" in lines[1]
    assert lines[-2:] == ["-  size: 1", "+  size: 9"]


@pytest.mark.parametrize("namespace, code", [("team-a", 0), ("team-b", 1)])
def test_a_file_without_a_namespace_takes_that_of_the_flag(run, namespace, code):
    assert run("return obj", "-n", namespace, obj={**WIDGET, "metadata": {"name": "w"}}).returncode == code


def test_without_rules_it_runs_ungated_and_says_so(projectgate, tmp_path):
    result = projectgate(*action_arguments(tmp_path, f"return {{{create('Secret')}}}"))
    assert result.returncode == 0 and "ungated" in result.stderr
    assert result.stdout.startswith("create Secret team-a/new: ungated\n")


@pytest.mark.parametrize("flags, cause", [(["--apply"], "needs a live object"), (["--project", "a"], "need -p"),
                                          (["--param", "size"], "NAME=VALUE"), (["deploy/web"], "name one object")])
def test_flags_that_cannot_be_honoured_are_refused(projectgate, tmp_path, flags, cause):
    result = projectgate(*action_arguments(tmp_path, "return obj"), *flags)
    assert result.returncode == 2 and cause in result.stderr
