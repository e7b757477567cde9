"""Every command shows rules the same surroundings as `serve -p --inventory`, and excuses the same violations."""

import copy

import pytest

from commands import Question, as_suite_verdict, ask_action_run, ask_check, ask_diff, ask_serve, ask_test
from generators import App, Write, service_account
from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import ARGOCD_SERVER, admission_review
from harness.chart import project_policy
from harness.tenants import replace_file, tracked
from harness.waiting import eventually

CONTROLLER = service_account("argocd", "argocd-application-controller", names_user=False)
# Each rule objects to the ConfigMap whose `probe` is the value that it must see.
SEEN = {"cluster": ("$cluster.name", "in-cluster"),
        "application": ("$application.metadata.labels.tier", "gold"),
        "project": ("$appProject.spec.description", "The shop"),
        "namespace": ("$namespaceObject.metadata.labels.stage", "production"),
        "lookup": ("$lookups.quotas[0].spec.hard.cpu", "500m")}
POLICY = project_policy(
    "shop", existingViolations="allow",
    lookups=[{"name": "quotas", "group": "", "kind": "ResourceQuota"},
             {"name": "rivals", "group": "", "kind": "ConfigMap", "scope": "cluster", "key": ".data.host"}],
    workloads=[{"group": "example.com", "kind": "Runner", "podTemplate": ".spec.pod"}],
    require=[{"group": "", "kind": "ConfigMap", "validation": [
                 *({"name": name, "jq": f".data.probe != {path}"} for name, (path, _) in SEEN.items()),
                 {"name": "key", "jq": "$lookups.rivals == []"}]},
             {"selects": "workloads", "validation": [
                 {"name": "registry", "jq": 'all(images; startswith("ghcr.io/"))'},
                 {"name": "spread", "jq": '(.spec.replicas // 1) < 5 or .metadata.labels.size == "large"'}]}])
APPLICATION = application("shop", "shop")
APPLICATION["metadata"]["labels"] = {"tier": "gold"}


def config_map(name, namespace="shop", **data):
    return tracked(ref("v1", "ConfigMap", name, namespace, data=data), namespace)


def pod(image):
    return {"spec": {"containers": [{"name": "main", "image": image}]}}


def deployment(name, image, replicas=1, **labels):
    made = tracked(ref("apps/v1", "Deployment", name, "shop", spec={"replicas": replicas, "template": pod(image)}), "shop")
    made["metadata"]["labels"] = {"app": name, **labels}
    return made


INVENTORY = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": {"stage": "production"}}},
             ref("v1", "ResourceQuota", "quota", "shop", spec={"hard": {"cpu": 0.5}}),
             config_map("rival", "other", host="taken"),
             deployment("small", "ghcr.io/a"), deployment("large", "ghcr.io/a", size="large")]
# The write, and its findings as "rule mode".
UPDATES = [(Write(deployment("scaled", "old/a"), deployment("scaled", "old/a", 2)), ["registry warn"]),
           (Write(deployment("changed", "old/a"), deployment("changed", "old/b")), ["registry enforce"])]
CREATES = [*((Write(None, config_map(name, probe=value)), [f"{name} enforce"]) for name, (_, value) in SEEN.items()),
           (Write(None, config_map("taken", host="taken")), ["key enforce"]),
           (Write(None, config_map("free", host="free")), []),
           (Write(None, tracked(ref("example.com/v1", "Runner", "runner", "shop", spec={"pod": pod("old/a")}), "shop")),
            ["registry enforce"])]
WRITES = [write for write, _ in UPDATES + CREATES]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surroundings")
    return (replace_file(folder / "policies.json", [app_project("shop", description="The shop"), POLICY, APPLICATION]),
            replace_file(folder / "inventory.json", INVENTORY))


@pytest.fixture(scope="module")
def webhook(module_serve, files):
    return module_serve("-p", files[0], "--inventory", files[1])


@pytest.fixture(scope="module")
def verdicts(webhook):
    return ask_serve(webhook, CONTROLLER, WRITES)


@pytest.fixture
def question(files, tmp_path):
    return lambda writes: Question(files[0], App(APPLICATION, "shop", []), CONTROLLER, writes, tmp_path, files[1])


def test_the_webhook_sees_each_value(verdicts):
    assert [[f"{finding.rule} {finding.mode}" for finding in verdict.findings] for verdict in verdicts] == [
        expected for _, expected in UPDATES + CREATES]


@pytest.mark.parametrize("ask", [ask_check, ask_diff])
def test_a_command_on_manifests_agrees(ask, question, verdicts):
    assert ask(question(WRITES)) == verdicts


def test_a_suite_agrees(question, verdicts):
    assert ask_test(question(WRITES)) == list(map(as_suite_verdict, verdicts))


def test_action_run_agrees(question, verdicts):
    # An action patches one object.
    assert ask_action_run(question(WRITES[:1])) + ask_action_run(question(WRITES[1:])) == verdicts


@pytest.mark.parametrize("name, allowed", [("small", False), ("large", True)])
def test_a_scale_is_judged_as_the_workload_in_the_inventory(webhook, name, allowed):
    old, new = (ref("autoscaling/v1", "Scale", name, "shop", spec={"replicas": count}) for count in (1, 9))
    response = webhook.review(admission_review(new, old, ARGOCD_SERVER, subResource="scale",
                                               resource={"group": "apps", "version": "v1", "resource": "deployments"}))
    assert response["allowed"] == allowed and (allowed or "this must be true" in response["status"]["message"]), response


def test_serve_reloads_the_inventory(serve, files, tmp_path):
    inventory = replace_file(tmp_path / "inventory.json", INVENTORY)
    webhook, review = serve("-p", files[0], "--inventory", inventory), admission_review(config_map("late", host="late"))
    assert webhook.review(review)["allowed"]
    replace_file(inventory, [*INVENTORY, config_map("early", "other", host="late")])
    eventually(lambda: not webhook.review(review)["allowed"])


def test_without_an_inventory_serve_gives_an_error_and_no_empty_list(serve, files):
    [verdict] = ask_serve(serve("-p", files[0]), CONTROLLER, [Write(None, config_map("free", host="free"))])
    assert {(finding.rule, finding.outcome) for finding in verdict.findings} == {
        ("namespace", "error"), ("lookup", "error"), ("key", "error")}


@pytest.mark.parametrize("ask", [ask_check, ask_diff, ask_test, ask_action_run])
def test_a_lookup_on_an_unknown_kind_is_refused(ask, question, tmp_path):
    misspelt = copy.deepcopy(POLICY)
    misspelt["spec"]["lookups"][0]["kind"] = "Quota"
    asked = question(WRITES[:1])
    asked.policies = replace_file(tmp_path / "misspelt.json", [app_project("shop"), misspelt, APPLICATION])
    with pytest.raises(AssertionError, match=r"misspelt.json:\d+: spec.lookups\[0\].kind: the kind Quota"):
        ask(asked)


def test_serve_refuses_an_inventory_without_policy_files(projectgate, files):
    run = projectgate("serve", "--inventory", files[1], "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0")
    assert run.returncode == 2 and "--inventory goes with -p" in run.stderr
