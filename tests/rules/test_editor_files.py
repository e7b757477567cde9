"""The JSON Schemas and the pre-commit hooks agree with the program."""

import json
import shlex

import jsonschema
import pytest
import yaml

from harness import ROOT
from harness.api import ref
from harness.chart import POLICY_CRD, project_policy

SCHEMAS = {kind: json.loads((ROOT / "schemas" / f"{kind.lower()}.json").read_text())
           for kind in ["ProjectPolicy", "PolicyTest"]}
SUITE = """\
apiVersion: projectgate.dev/v1alpha1
kind: PolicyTest
policies: [policy.yaml]
cases: [{name: a pod, object: pod.yaml, expect: deny}]
"""


def is_valid(document):
    return jsonschema.Draft7Validator(SCHEMAS[document["kind"]]).is_valid(document)


def field_paths(schema, prefix=""):
    if "$ref" in schema:
        return field_paths(SCHEMAS["ProjectPolicy"]["definitions"][schema["$ref"].split("/")[-1]], prefix)
    if "items" in schema:
        return field_paths(schema["items"], prefix)
    return {path for name, field in schema.get("properties", {}).items()
            for path in [f"{prefix}.{name}", *field_paths(field, f"{prefix}.{name}")]}


def test_the_schemas_accept_the_projects_own_files():
    documents = [document for folder in ["rules", "examples"] for path in (ROOT / folder).rglob("*.yaml")
                 for document in yaml.safe_load_all(path.read_text()) if document and document.get("kind") in SCHEMAS]
    assert len(documents) >= 18
    for document in documents:
        jsonschema.validate(document, SCHEMAS[document["kind"]])


def test_the_schemas_refuse_typos():
    assert is_valid(yaml.safe_load(SUITE))
    assert not is_valid(yaml.safe_load(SUITE.replace("object:", "objects:")))
    assert is_valid(yaml.safe_load(SUITE + "inventory: [cluster.yaml, {}]\nserverName: prod\nasApplication: true"))
    assert not is_valid(yaml.safe_load(SUITE.replace("expect:", "asApplication: always, expect:")))
    assert not is_valid(yaml.safe_load(SUITE.replace("deny", "denied")))
    for spec in [{"use": ["pod-security"]}, {"require": [{"kind": "Pod", "validation": [{"jg": "true"}]}]}]:
        assert not is_valid(ref("projectgate.dev/v1alpha1", "ProjectPolicy", "a", spec=spec))


@pytest.mark.parametrize("spec, valid", [
    ({"use": ["pinned-images", {"name": "unique-hosts", "mode": "warn"}]}, True),
    ({"use": [{"name": "unique-host"}]}, False),
    ({"use": [{"mode": "warn"}]}, False),
    ({"namespaceResourceWhitelist": [{"selects": "workloads", "operations": ["*"]}]}, True),
    ({"namespaceResourceWhitelist": [{"selects": "workloads", "kind": "Pod"}]}, False),
    ({"lookups": [{"name": "a_1", "group": "", "kind": "Service", "scope": "cluster", "key": ".spec.type"}]}, True),
    ({"lookups": [{"name": "a-1", "group": "", "kind": "Service"}]}, False),
    ({"workloads": [{"group": "example.com", "kind": "Function"}]}, False),
    ({"projectSelector": {"matchLabel": {"tier": "prod"}}}, False),
])
def test_the_schema_and_the_program_agree(projectgate, spec, valid):
    policy = project_policy("a", **spec)
    assert is_valid(policy) == valid
    assert projectgate("lint", "-p", "-", stdin=yaml.safe_dump(policy)).returncode == (0 if valid else 1)


@pytest.mark.parametrize("preflight, valid", [(False, True), ("false", False)])
def test_the_schema_and_the_program_take_only_a_boolean_for_preflight(projectgate, preflight, valid):
    entry = {"group": "", "kind": "Pod", "preflight": preflight, "validation": [{"jq": ".spec.hostPID != true"}]}
    policy = project_policy("a", require=[entry])
    assert is_valid(policy) == valid
    result = projectgate("lint", "-p", "-", stdin=yaml.safe_dump(policy))
    assert ("preflight" not in result.stdout + result.stderr) == valid


def test_the_policy_schema_has_the_fields_of_the_crd_and_every_rule_set():
    spec = SCHEMAS["ProjectPolicy"]["properties"]["spec"]
    crd = yaml.safe_load(POLICY_CRD.read_text())["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert field_paths(spec) == field_paths(crd["properties"]["spec"])
    sets = sorted(path.name.split(".")[0] for path in (ROOT / "rules").glob("*.rules.yaml"))
    assert SCHEMAS["ProjectPolicy"]["definitions"]["ruleSet"]["enum"] == sets


@pytest.mark.parametrize("hook_id, arguments, exit_code", [
    ("projectgate-lint", [], 0), ("projectgate-test", [], 0), ("projectgate-check", ["--policy=policy.yaml", "pod.yaml"], 1)])
def test_each_hook_runs(projectgate, tmp_path, hook_id, arguments, exit_code):
    hook, = (hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()) if hook["id"] == hook_id)
    project = ref("argoproj.io/v1alpha1", "AppProject", "a", spec={"destinations": [{"server": "*", "namespace": "a"}]})
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump(project))
    (tmp_path / "pod.yaml").write_text(yaml.safe_dump(ref("v1", "Pod", "web", "b")))
    (tmp_path / "a.test.yaml").write_text(SUITE)
    result = projectgate(*shlex.split(hook["entry"])[1:], *hook.get("args", []), *arguments, cwd=tmp_path)
    assert result.returncode == exit_code, result.stdout + result.stderr
