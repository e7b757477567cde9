"""Rules that read other objects, under the rights that the chart grants by default."""

import pytest

from harness.api import ref, succeeded
from harness.argocd import app_project
from harness.chart import project_policy
from harness.tenancy import annotated, config_map, held_job, required
from harness.waiting import eventually
from whole_syncs.gate import contents, refused_sync
from whole_syncs.projects import deployment

TAKEN_RULE = "An Ingress in another namespace has the host"
BUDGET_RULE = "Add a PodDisruptionBudget"
ALONE_RULE = "No other Ingress may have that host."
STAGE_RULE = "Debugging is for namespaces with the label stage=test."
TIER_RULE = "A ServiceAccount needs the tier of its Application."
RIVALS = {"name": "rivals", "group": "networking.k8s.io", "kind": "Ingress", "scope": "cluster",
          "key": ".spec.rules[]?.host"}


def ingress(name, host, namespace=""):
    return ref("networking.k8s.io/v1", "Ingress", name, namespace, spec={"rules": [{"host": host}]})


def replicated(wave):
    obj = deployment("web")
    obj["spec"]["replicas"] = 2
    return annotated(obj, sync_wave=wave)


def budget(wave):
    spec = {"maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}}
    return annotated(ref("policy/v1", "PodDisruptionBudget", "web", spec=spec), sync_wave=wave)


@pytest.fixture(scope="module", autouse=True)
def projects(installed):
    installed.run().create(
        *map(app_project, ["site-a", "site-b", "solo", "served"]),
        project_policy("served", lookups=[{"name": "near", "group": "networking.k8s.io", "kind": "Ingress"}], require=[
            required("", "ConfigMap", 'any($lookups.near[]; .status.loadBalancer.ingress and .spec.rules[0].host != "")',
                     "It needs an Ingress that is served.")]),
        project_policy("sites", projects=["site-*"], use=["unique-hosts", "disruption-budgets"]),
        project_policy("solo", lookups=[RIVALS], require=[
            required("networking.k8s.io", "Ingress", "$lookups.rivals == []", ALONE_RULE),
            required("", "ConfigMap", '.data.value != "debug" or $namespaceObject.metadata.labels.stage == "test"',
                     STAGE_RULE),
            required("", "ServiceAccount", ".metadata.name == $application.metadata.annotations.tier", TIER_RULE)]))


def test_a_second_tenants_claim_to_a_taken_host_is_refused(gate, deploy):
    deploy("first", "site-a", [ingress("shop", "shop.example.com")]).sync()
    second = deploy("second", "site-b", [config_map("fine"), ingress("shop", "shop.example.com")])
    assert TAKEN_RULE in refused_sync(second)

    second.publish([ingress("shop", "outlet.example.com")])
    answer = second.sync().patch_resource(ingress("shop", "", "site-b-second"),
                                          {"spec": {"rules": [{"host": "shop.example.com"}]}})
    assert not answer.ok and TAKEN_RULE in answer.message


def test_a_deployment_needs_a_budget_which_may_come_a_wave_earlier(gate, deploy):
    app = deploy("early", "site-a", [replicated("1")])
    assert BUDGET_RULE in refused_sync(app)
    app.publish([budget("0"), replicated("1")])
    assert "Deployment/web" in contents(app.sync())


def test_the_budget_may_come_a_wave_later_even_on_a_replica_that_did_not_judge_the_plan(installed, deploy):
    gate = installed.run()
    fetched = {each: each.metric("projectgate_plan_fetches_total", result="ok") for each in gate.replicas}
    app = deploy("late", "site-a", [held_job(), replicated("0"), budget("1")]).start_held_sync()
    [planner] = [each for each in gate.replicas if '"app":"late"' in each.logs()]
    gate.replicas.remove(planner)
    gate.release.kill(planner)
    state = app.finish_held_sync()
    assert state["phase"] == "Succeeded", state["message"]
    assert gate.metric("plan_fetches_total", result="ok") > fetched[gate.replicas[0]]


def test_a_renamed_ingress_keeps_its_host_if_the_old_one_is_pruned(cluster, gate, deploy):
    app = deploy("renamed", "solo", [ingress("old", "solo.example.com")]).sync()
    app.publish([ingress("new", "solo.example.com")])
    assert ALONE_RULE in refused_sync(app)
    app.sync(prune=True)
    assert [each["metadata"]["name"] for each in cluster.api.list(ingress("", "", "solo-renamed"))] == ["new"]


def test_a_rule_sees_the_namespace_that_the_sync_creates_or_labels(gate, deploy):
    def publish(stage, value):
        app.manifest["spec"]["syncPolicy"]["managedNamespaceMetadata"] = {"labels": {"stage": stage}}
        app.publish([config_map(stage, value)])
    app = deploy("staged", "solo", [config_map("plain", "debug")], "CreateNamespace=true", namespace="solo-made")
    assert STAGE_RULE in refused_sync(app)
    publish("test", "debug")
    app.sync()
    publish("live", "debug")
    assert STAGE_RULE in refused_sync(app)
    publish("live", "quiet")
    app.sync()
    publish("test", "debug")
    app.sync()


def test_a_rule_sees_the_application(gate, deploy):
    app = deploy("tiered", "solo", [ref("v1", "ServiceAccount", "silver")], annotations={"tier": "gold"})
    assert TIER_RULE in refused_sync(app)
    app.sync(revision=app.commit([ref("v1", "ServiceAccount", "gold")]))


def test_a_budget_cannot_be_pruned_from_under_an_unchanged_deployment(gate, deploy):
    app = deploy("unchanged", "site-a", [replicated("0"), budget("0")]).sync()
    app.publish([replicated("0")])
    assert BUDGET_RULE in refused_sync(app, prune=True)


def test_a_server_side_diff_does_not_stop_the_commit_that_brings_the_budget(gate, deploy):
    app = deploy("diffed", "site-a", [deployment("web")],
                 annotations={"argocd.argoproj.io/compare-options": "ServerSideDiff=true"}).sync()
    app.sync(revision=app.commit([replicated("0"), budget("0")]))
    assert BUDGET_RULE in refused_sync(app, revision=app.commit([replicated("0")]), prune=True)


@pytest.mark.parametrize("host", ["kept", "changed"])
def test_a_write_sees_the_status_of_a_planned_object_as_its_plan_did(cluster, gate, deploy, host):
    app = deploy(host, "served", [ingress("shop", "kept.example.net")]).sync()
    status = {"status": {"loadBalancer": {"ingress": [{"hostname": "balancer.example.net"}]}}}
    succeeded(cluster.api.patch(ingress("shop", "", f"served-{host}"), status, "status"))
    app.publish([ingress("shop", f"{host}.example.net"), config_map("address")])
    # A change of status alone starts no comparison, and the last one may have come before it.
    eventually(lambda: any("balancer" in state for state in app.refreshed_live_states()), "Argo CD to see the status")
    assert "ConfigMap/address" in contents(app.sync())
