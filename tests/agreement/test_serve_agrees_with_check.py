"""A seeded property: on generated policies and objects, `serve` and `check` give the same verdicts and findings."""

import json
import random

import pytest
import yaml

from harness.api import ref
from harness.binary import admission_review
from harness.tenants import replace_file, tenant, tracked

KINDS = [("v1", "ConfigMap", True), ("v1", "Service", True), ("apps/v1", "Deployment", True),
         ("rbac.authorization.k8s.io/v1", "ClusterRole", False), ("storage.k8s.io/v1", "StorageClass", False)]
VALUES = [0, 3, -1, 2.5, 10**15, "3", "yes", "on", "0644", "1e3", "2027-03-01", "é\n", "", True, False, None, [], [1, "a"],
          {}, {"size": 2}]
RULES = ["true", "false", ".spec.value > 2", ".spec.value", '.spec.value | type == "string"', ".spec.value[]? == 1",
         ".spec.value.size == 2", ".spec.value | length < 2", ".spec.value == $params.value", "$oldObject == null",
         "$oldObject.spec == .spec", '$operation != "UPDATE"', "$namespace == $project", "$app == $project",
         '.metadata.name | startswith("web")', '.metadata | has("managedFields") | not']
LISTS = ["clusterResourceWhitelist", "clusterResourceBlacklist", "namespaceResourceWhitelist",
         "namespaceResourceBlacklist"]
PROJECTS = [f"team-{index}" for index in range(4)]


def sometimes(rng, **fields):
    return {key: value for key, value in fields.items() if rng.random() < 0.3}


def make_entry(rng, list_name):
    api_version, kind, _ = rng.choice(KINDS)
    broad = rng.random() < (0.3 if "Blacklist" in list_name else 0.7)
    entry = {"group": "*" if broad else api_version.rpartition("/")[0], "kind": "*" if broad else kind,
             "validation": [{"jq": rng.choice(RULES), "name": f"rule-{rng.getrandbits(32)}"}
                            for _ in range(rng.randint(1, 2))]}
    entry |= sometimes(rng, name="web*", operations=rng.sample(["CREATE", "UPDATE", "DELETE"], 2))
    return entry | (sometimes(rng, namespace="team-*") if list_name.startswith("namespace") else {})


def make_lists(rng, names):
    return {name: [make_entry(rng, name) for _ in range(rng.randint(1, 3))] for name in names if rng.random() < 0.4}


def make_tenant(rng, name):
    documents = tenant(name, mode=rng.choice(["enforce", "enforce", "warn", "audit"]),
                       params={"value": rng.choice(VALUES)}, **make_lists(rng, [*LISTS, "require"]))
    documents[0]["spec"] |= make_lists(rng, LISTS)
    documents[0]["spec"] |= sometimes(rng, destinations=[{"server": "*", "namespace": "team-*"}])
    # With a current list of resources, an Application is no candidate for another's writes.
    documents[1] |= {"operation": {"sync": {}}, "status": {"resources": []}}
    return documents


def make_object(rng, project, index):
    api_version, kind, namespaced = rng.choice(KINDS)
    obj = ref(api_version, kind, f"{rng.choice(['web', 'db'])}-{index}",
              rng.choice([project, project, "shared"]) if namespaced else "", spec={"value": rng.choice(VALUES)})
    obj["metadata"] |= sometimes(rng, managedFields=[{"manager": "argocd-controller"}])
    return tracked(obj, project)


def make_reviews(rng, objects, operation):
    if operation == "UPDATE":
        return [admission_review(obj, obj | {"spec": {"value": rng.choice(VALUES)}, "status": {}}) for obj in objects]
    return [admission_review(obj) if operation == "CREATE" else admission_review(None, obj) for obj in objects]


def run_check(projectgate, policies, project, objects, reviews):
    operation = reviews[0]["request"]["operation"]
    flags = ["--operation", operation]
    if operation == "UPDATE":
        old = [review["request"]["oldObject"] for review in reviews]
        flags += ["--old", replace_file(policies.with_name("old.json"), old)]
    # Quoted, since PyYAML and kubectl disagree on which plain scalars are strings.
    result = projectgate("check", "-p", policies, "--app", project, *flags, "-o", "json", "-",
                         stdin=yaml.safe_dump_all(objects, default_style='"'))
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["results"]


def assert_agree(result, response):
    assert result["allowed"] == response["allowed"], (result, response)
    said = {"enforce": response.get("status", {}).get("message", ""), "warn": "\n".join(response.get("warnings", []))}
    for mode, text in said.items():
        rules = [finding["rule"] for finding in result["findings"] if finding["mode"] == mode]
        assert bool(rules) == bool(text) and all(rule in text for rule in rules), (result, response)


@pytest.mark.parametrize("seed", range(3))
def test_serve_and_check_agree(projectgate, serve, tmp_path, seed):
    rng = random.Random(seed)
    policies = replace_file(tmp_path / "all.json", [each for name in PROJECTS for each in make_tenant(rng, name)])
    webhook = serve("-p", policies)
    verdicts = []
    for project, operation in zip(PROJECTS, ["CREATE", "UPDATE", "DELETE", rng.choice(["CREATE", "UPDATE"])]):
        objects = [make_object(rng, project, index) for index in range(40)]
        reviews = make_reviews(rng, objects, operation)
        for review, result in zip(reviews, run_check(projectgate, policies, project, objects, reviews), strict=True):
            assert_agree(result, webhook.review(review))
            verdicts.append(result["allowed"])
    assert min(verdicts.count(True), verdicts.count(False)) >= 10, "the cases are too one-sided to show anything"
