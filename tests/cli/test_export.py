import copy
import json
import random
import re

import pytest
import yaml

from harness.api import ref

INLINE_RULES = "projectgate.dev/inline-rules"
NAMESPACED = [("v1", "ConfigMap"), ("apps/v1", "Deployment")]
CLUSTER_SCOPED = [("v1", "Namespace"), ("rbac.authorization.k8s.io/v1", "ClusterRole")]
LISTS = [scope + "Resource" + colour for scope in ["cluster", "namespace"] for colour in ["Whitelist", "Blacklist"]]
RULES = [".size > 1", ".size == 0", '$operation == "UPDATE"', '.metadata.name == "a"', "1 / .size > 0", '$project != ""']
CONDITIONAL = {"group": "", "kind": "Service", "validation": [{"jq": '.spec.type == "NodePort"'}]}
ARGOCD_CM = ref("v1", "ConfigMap", "argocd-cm", "argocd", data={"globalProjects": json.dumps([
    {"projectName": name, "labelSelector": {"matchLabels": {"inherits": name}}} for name in ["p0", "p1", "p2"]])})


def project(name="team-a", **spec):
    return ref("argoproj.io/v1alpha1", "AppProject", name, "argocd",
               spec={"destinations": [{"server": "*", "namespace": "*"}], **spec})


def application(plugin):
    return ref("argoproj.io/v1alpha1", "Application", "web", "argocd", spec={"project": "a", "source": {"plugin": plugin}})


@pytest.fixture
def export(projectgate):
    def run(*objects):
        return list(yaml.safe_load_all(projectgate("export", "-p", "-", stdin=json.dumps(objects), check=True).stdout))
    return run


def generate_entry(chance, list_name):
    namespaced = list_name.startswith("namespace")
    version, kind = chance.choice(NAMESPACED if namespaced else CLUSTER_SCOPED)
    entry = {"group": chance.choice([version.rpartition("/")[0], "*"]), "kind": chance.choice([kind, kind[:3] + "*", "*"])}
    if chance.random() < 0.05:
        return entry | {"kind": "[malformed"}
    options = {"name": chance.choice(["a", "b*", "*"]),
               "operations": chance.sample(["CREATE", "UPDATE", "DELETE"], chance.randint(1, 3)),
               chance.choice(["validation", "filters"]): [{"jq": jq} for jq in chance.sample(RULES, chance.randint(1, 2))]}
    if namespaced:
        options["namespace"] = chance.choice(["x", "*"])
    if list_name.endswith("Blacklist"):
        options["mode"] = chance.choice(["enforce", "warn"])
    return entry | {key: value for key, value in options.items() if chance.random() < 0.3}


def generate_project(chance, name):
    generated = project(name, **{
        list_name: [generate_entry(chance, list_name) for _ in range(chance.choice(sizes))] for list_name in LISTS
        if (sizes := [0, 2, 3, 4] if list_name.endswith("Whitelist") else [0, 1, 2]) and chance.random() < 0.8})
    if chance.random() < 0.4:
        generated["metadata"]["labels"] = {"inherits": chance.choice(["p0", "p1", "p2"])}
    return generated


def generate_case(chance, project_name):
    version, kind = chance.choice(NAMESPACED + CLUSTER_SCOPED)
    return {"name": project_name, "project": project_name, "operation": chance.choice(["CREATE", "UPDATE", "DELETE"]),
            "object": ref(version, kind, chance.choice("ab"), chance.choice("xy"), size=chance.randrange(3)),
            "expect": "allow"}


def as_argocd_server_rewrites(obj):
    """Only the fields of Argo CD's own struct survive, and no empty list."""
    rewritten = copy.deepcopy(obj)
    for list_name in LISTS if obj["kind"] == "AppProject" else []:
        known = {"group", "kind", "name"} if list_name.startswith("cluster") else {"group", "kind"}
        if entries := rewritten["spec"].pop(list_name, None):
            assert all(set(entry) <= known for entry in entries)
            rewritten["spec"][list_name] = entries
    return rewritten


def test_the_exported_pair_gives_the_verdicts_of_the_original(projectgate, export):
    chance = random.Random(0)
    originals = [generate_project(chance, f"p{number}") for number in range(60)]
    cases = [generate_case(chance, f"p{number}") for number in range(60) for _ in range(20)]

    def verdicts(policies):
        suite = {"apiVersion": "projectgate.dev/v1alpha1", "kind": "PolicyTest", "policies": [ARGOCD_CM, *policies],
                 "cases": cases}
        result = projectgate("test", "-o", "json", "-", stdin=json.dumps(suite))
        assert result.returncode == 1, result.stderr
        return ["allow" if case["passed"] else re.search(r"got (\w+)", case["message"])[1]
                for case in json.loads(result.stdout)["results"]]

    exported = export(ARGOCD_CM, *originals)
    expected = verdicts(originals)
    assert min(map(expected.count, ["allow", "deny"])) > 200 and {"warn", "error"} <= set(expected)
    assert verdicts(exported) == expected
    assert verdicts([as_argocd_server_rewrites(obj) for obj in exported]) == expected
    assert verdicts([obj for obj in exported if obj["kind"] == "AppProject"]) != expected


def test_all_other_fields_are_kept_and_the_policy_comes_first(export):
    original = project(namespaceResourceBlacklist=[CONDITIONAL], description="yes", sourceRepos=["*"],
                       syncWindows=[{"kind": "deny", "schedule": "0 22 * * *", "manualSync": True}], newField={"a": 1})
    original["metadata"] |= {"finalizers": ["a/b"], "annotations": {INLINE_RULES: "required", "note": "010"}}
    policy, stock = export(original)
    assert policy == ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a-inline", "argocd",
                         spec={"projects": ["team-a"], "namespaceResourceBlacklist": [CONDITIONAL]})
    del original["spec"]["namespaceResourceBlacklist"], original["metadata"]["annotations"][INLINE_RULES]
    assert stock == original


def test_names_and_messages_of_rules_are_kept(export):
    entry = CONDITIONAL | {"validation": [{"jq": ".a == 1", "name": "one", "message": "No."},
                                          {"jq": ".b ==\n 1", "messageJq": ".kind"}]}
    assert export(project(namespaceResourceWhitelist=[entry]))[0]["spec"]["namespaceResourceWhitelist"] == [entry]


def test_plugin_references_become_values_that_the_stock_crd_accepts(export):
    plugin = {"envFrom": [{"configMapRef": {"name": "build"}}],
              "env": [{"name": "A", "value": "1"}, {"name": "B", "valueFrom": {"secretKeyRef": {"name": "db", "key": "k"}}}]}
    assert export(application(plugin)) == [application({"env": [
        {"name": "ENV_FROM_1", "value": "configMapRef://build"}, {"name": "A", "value": "1"},
        {"name": "B", "value": "secretKeyRef://db/k"}]})]


def test_exporting_again_changes_nothing(export):
    exported = export(project(namespaceResourceWhitelist=[CONDITIONAL]), project("plain"),
                      project("closed", namespaceResourceWhitelist=[]))
    assert [obj["metadata"]["name"] for obj in exported] == ["closed-inline", "team-a-inline", "team-a", "plain", "closed"]
    assert sorted(export(*exported), key=str) == sorted(exported, key=str)


@pytest.mark.parametrize("objects, cause", [
    ([project(namespaceResourceBlacklist=[CONDITIONAL | {"validation": [{"jq": ".a =="}]}])], "validation[0]"),
    ([project(namespaceResourceBlacklist=[CONDITIONAL]),
      ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a-inline", "argocd", spec={})], "rename it"),
    ([ARGOCD_CM, project() | {"metadata": {"name": "team-a", "labels": {"inherits": "p1"}}}], "global project p1"),
    ([application({"envFrom": [{"secretRef": {}}]})], "<stdin>:1: spec.source.plugin.envFrom[0].secretRef.name"),
    ([ref("v1", "Service", "web")], "no AppProject"),
])
def test_nothing_is_printed_if_the_result_would_be_wrong(projectgate, objects, cause):
    result = projectgate("export", "-p", "-", stdin=json.dumps(objects))
    assert (result.returncode, result.stdout) == (2, "") and cause in result.stderr
