"""A real Argo CD syncs from git, through the chart's webhook. Its start-up is slow, so every test shares one."""

import json
from urllib.parse import quote, urlencode

import pytest

from harness.api import ref, succeeded
from harness.argocd import ArgoCD, application, install_argocd_crds
from harness.chart import Release
from harness.cluster import Cluster
from harness.git import Repository
from harness.tenancy import (CHILD_RULE, CRD_RULE, LABEL_RULE, PROJECTS, App, annotated, config_map, crd, forbidden,
                             owned_by, pod_template, role, workload)
from harness.waiting import eventually
from managed_cluster import ManagedCluster
from takeovers import ATTACKS, coveted, versions

CHART_VALUES = {"argocd": {"impersonatedUsers": ["system:serviceaccount:*:deployer"]}}
REQUESTS = "projectgate_admission_requests_total"


@pytest.fixture(scope="module")
def gate(cluster, release):
    cluster.api.namespaces("platform", "team-a", "team-b", "shared")
    cluster.api.apply(*PROJECTS)
    return release.start()


@pytest.fixture(scope="module")
def argocd(cluster, gate, tmp_path_factory):
    """Starts after the gate, so that its start-up passes through it."""
    with ArgoCD(cluster, tmp_path_factory.mktemp("argocd"), env={"ARGOCD_SYNC_WAVE_DELAY": "0"}) as running:
        yield running


@pytest.fixture
def deploy(argocd, tmp_path_factory):
    apps = []

    def make(name, project, manifests, *options, **spec):
        apps.append(App(argocd, Repository(tmp_path_factory.mktemp("git")), name, project, manifests, options, **spec))
        return apps[-1]
    yield make
    for app in apps:
        app.forget()


@pytest.fixture
def ordinary(gate, argocd):
    """Fails the test if the gate denied anything, even what Argo CD then retried, or if it judged nothing."""
    denied, allowed = gate.metric(REQUESTS, result="denied"), gate.metric(REQUESTS, result="allowed")
    yield
    assert gate.metric(REQUESTS, result="denied") == denied, gate.logs()
    assert gate.metric(REQUESTS, result="allowed") > allowed


def live_value(cluster, name, namespace="team-a"):
    live = cluster.api.get(config_map(name, namespace=namespace))
    return live and live["data"]["value"]


def test_argocd_starts_and_keeps_its_settings(cluster, gate, argocd):
    eventually(lambda: cluster.api.get(ref("argoproj.io/v1alpha1", "AppProject", "default", "argocd")))
    assert "admin.password" in cluster.api.get(ref("v1", "Secret", "argocd-secret", "argocd"))["data"]
    succeeded(argocd.request("POST", "/api/v1/repocreds", {"url": "https://git.example.com/", "username": "reader"}))
    succeeded(argocd.request("POST", "/api/v1/projects", {"project": {"metadata": {"name": "made-in-the-ui"}}}))
    succeeded(argocd.request("DELETE", "/api/v1/projects/made-in-the-ui"))
    assert gate.metric(REQUESTS, result="denied") == 0, gate.logs()


def test_an_automated_sync_creates_updates_and_prunes(cluster, deploy, ordinary):
    manifests = [config_map("kept"), config_map("pruned"), role("system:auto", "get"), crd("Auto", "a.example.com")]
    app = deploy("automated", "team-a", manifests, syncPolicy={"automated": {"prune": True}})
    eventually(lambda: app.status()["sync"]["status"] == "Synced", "the first sync", 180)
    app.argocd.wait_for_operation(app.name)
    app.publish([config_map("kept", "2"), role("system:auto", "list"), crd("Auto", "a.example.com", "second")])
    eventually(lambda: live_value(cluster, "kept") == "2" and not live_value(cluster, "pruned"), "the second", 180)
    assert app.argocd.wait_for_operation(app.name)["phase"] == "Succeeded"
    events = cluster.api.list(ref("v1", "Event", namespace="argocd"), fieldSelector="involvedObject.name=automated")
    assert "OperationStarted" in {event["reason"] for event in events}


def test_a_manual_sync_to_another_revision_adds_a_crd(cluster, deploy, ordinary):
    app = deploy("manual", "team-a", [config_map("manual")]).sync()
    added = crd("Unlisted", "a.example.com")
    app.sync(revision=app.commit([config_map("manual", "2"), added]))
    assert cluster.api.get(added) and live_value(cluster, "manual") == "2"


def test_replace_and_force_work_on_a_projects_own_objects(cluster, deploy, ordinary):
    app = deploy("forced", "team-a", [config_map("forced")]).sync()
    first = cluster.api.get(config_map("forced", namespace="team-a"))
    app.publish([annotated(config_map("forced", "2"), sync_options="Replace=true,Force=true")])
    app.sync()
    assert cluster.api.get(first)["metadata"]["uid"] != first["metadata"]["uid"]


def test_create_namespace_makes_and_labels_the_destination(cluster, deploy, ordinary):
    app = deploy("fresh", "team-a", [config_map("fresh")], "CreateNamespace=true", namespace="team-a-fresh").sync()
    app.manifest["spec"]["syncPolicy"]["managedNamespaceMetadata"] = {"labels": {"tier": "web"}}
    app.publish([config_map("fresh")])
    app.sync()
    assert cluster.api.get(ref("v1", "Namespace", "team-a-fresh"))["metadata"]["labels"]["tier"] == "web"


def test_hooks_are_made_replaced_and_removed(cluster, deploy, ordinary):
    generated = annotated(config_map(""), hook="PreSync", hook_delete_policy="HookSucceeded")
    generated["metadata"]["generateName"] = "migrate-"
    app = deploy("hooks", "team-a", [config_map("hooked"), generated, annotated(config_map("after"), hook="PostSync")])
    results = app.sync().status()["operationState"]["syncResult"]["resources"]
    [migration] = [each["name"] for each in results if each["name"].startswith("migrate-")]
    first = cluster.api.get(config_map("after", namespace="team-a"))
    app.sync()
    assert cluster.api.get(first)["metadata"]["uid"] != first["metadata"]["uid"]
    assert not live_value(cluster, migration)


def test_server_side_apply_and_diff_follow_a_client_side_sync(cluster, gate, deploy, ordinary):
    def manifests(value):
        return [config_map("applied", value), crd("Applied", "a.example.com", value)]
    app = deploy("server-side", "team-a", manifests("1")).sync()
    app.manifest = annotated(app.manifest, compare_options="ServerSideDiff=true")
    app.manifest["spec"]["syncPolicy"]["syncOptions"].append("ServerSideApply=true")
    before_diff = gate.metric(REQUESTS, result="allowed")
    app.publish(manifests("2"))
    assert gate.metric(REQUESTS, result="allowed") >= before_diff + 2, "the diff's dry runs were not judged"
    assert app.status()["sync"]["status"] == "OutOfSync" and not app.status().get("conditions")
    app.sync()
    assert live_value(cluster, "applied") == "2"


def test_a_new_application_can_diff_a_crd_that_exists(cluster, deploy, ordinary):
    cluster.api.apply(crd("Existing", "a.example.com"))
    diffed = {"argocd.argoproj.io/compare-options": "ServerSideDiff=true"}
    app = deploy("newcomer", "team-a", [crd("Existing", "a.example.com", "second")], annotations=diffed)
    assert app.status()["sync"]["status"] == "OutOfSync" and not app.status().get("conditions")
    app.sync()


def run_action(app, obj, action):
    return app.request("POST", "/resource/actions/v2", {**app.wait_for_node(obj), "action": action})


def test_actions_reach_an_applications_objects_and_their_children(cluster, deploy, ordinary):
    web = workload("Deployment", "web", "team-a")
    nightly = ref("batch/v1", "CronJob", "nightly", "team-a", spec={
        "schedule": "@daily", "jobTemplate": {"spec": {"template": pod_template("nightly", restartPolicy="Never")}}})
    app = deploy("actions", "team-a", [web, nightly, ref("v1", "ServiceAccount", "default")]).sync()
    replicas = cluster.api.apply(owned_by(cluster.api.get(web), workload("ReplicaSet", "web-1", "team-a")))
    pod = cluster.api.apply(owned_by(replicas, ref("v1", "Pod", "web-1-a", "team-a", spec=pod_template("web")["spec"])))

    succeeded(run_action(app, web, "restart"))
    succeeded(run_action(app, nightly, "create-job"))
    succeeded(app.patch_resource(web, {"spec": {"replicas": 3}}))
    succeeded(app.delete_resource(pod))
    spec = cluster.api.get(web)["spec"]
    assert spec["replicas"] == 3 and "kubectl.kubernetes.io/restartedAt" in spec["template"]["metadata"]["annotations"]
    assert cluster.api.list(ref("batch/v1", "Job", namespace="team-a")) and not cluster.api.get(pod)


def test_an_app_of_apps_makes_syncs_and_prunes_its_child(cluster, argocd, deploy, repository, ordinary):
    repository.commit({"child.yaml": config_map("grandchild")})
    # The empty `directory` has the controller normalise the child's spec.
    child = application("child", "team-a", repository.url, syncPolicy={"automated": {}})
    child["spec"]["source"]["directory"] = {"recurse": False}
    parent = deploy("parent", "team-a", [child, config_map("sibling")]).sync()
    eventually(lambda: live_value(cluster, "grandchild"), "the child's sync", 180)
    argocd.wait_for_operation("child")
    assert "directory" not in argocd.app("child")["spec"]["source"]
    succeeded(argocd.request("POST", "/api/v1/applications/child/sync", {}))
    assert argocd.wait_for_operation("child")["phase"] == "Succeeded"
    parent.publish([config_map("sibling")])
    parent.sync(prune=True)
    assert not argocd.app("child")


def test_deleting_an_application_runs_its_hooks_and_removes_its_objects(cluster, argocd, deploy, ordinary):
    last_words = annotated(config_map("last-words"), hook="PostDelete", hook_delete_policy="HookFailed")
    app = deploy("doomed", "team-a", [config_map("doomed"), role("doomed", "get"), last_words]).sync()
    succeeded(app.request("DELETE", "?cascade=true&propagationPolicy=background"))
    eventually(lambda: not argocd.app(app.name), "the deletion", 180)
    assert not live_value(cluster, "doomed") and live_value(cluster, "last-words")


@pytest.fixture(scope="module")
def owners(argocd, tmp_path_factory):
    installed, *of_team_b = coveted()
    return [App(argocd, Repository(tmp_path_factory.mktemp("git")), name, project, manifests).sync()
            for name, project, manifests in [("crds", "platform", [installed]), ("owner", "team-b", of_team_b)]]


@pytest.fixture(scope="class", params=["owners idle", "owners syncing"])
def owners_state(request, owners):
    if request.param == "owners idle":
        yield
        return
    installed, *of_team_b = coveted()
    for app, manifests in zip(owners, [[installed], of_team_b]):
        # With no controllers a Deployment never becomes healthy, so the sync waits for ever before its next wave.
        app.publish([*manifests, workload("Deployment", "hold"), annotated(config_map("later"), sync_wave="1")])
        app.start_sync()
    for app in owners:
        eventually(lambda: "waiting for" in app.status().get("operationState", {}).get("message", ""), "a wait", 180)
    yield
    for app in owners:
        assert app.status()["operationState"]["phase"] == "Running"
        app.terminate()


@pytest.mark.usefixtures("owners_state")
class TestTakeovers:
    @pytest.mark.parametrize("attack", ATTACKS)
    def test_a_tenant_cannot_take_what_is_not_its_own(self, cluster, deploy, attack):
        manifests, options = ATTACKS[attack]
        before = versions(cluster)
        ignored = [{"group": "*", "kind": "*", "jsonPointers": ["/metadata/annotations"]}]
        app = deploy("thief", "team-a", [], *options, ignoreDifferences=ignored)

        unlisted = app.try_sync(revision=app.commit(manifests))
        app.publish(manifests)
        listed = app.try_sync()

        for state in (unlisted, listed):
            assert state["phase"] == "Failed"
            reasons = {each["kind"]: each["message"] for each in state["syncResult"]["resources"]}
            assert reasons.keys() == {each["kind"] for each in manifests}
            for kind, reason in reasons.items():
                assert (CRD_RULE if kind == "CustomResourceDefinition" else "owner of the project team-b") in reason
        assert versions(cluster) == before

    def test_a_hook_cannot_delete_another_projects_object_of_its_name(self, cluster, deploy):
        before = versions(cluster)
        app = deploy("thief", "team-a", [])
        app.start_sync(revision=app.commit([annotated(coveted("taken")[1], hook="PreSync")]))
        eventually(lambda: "denied the request" in json.dumps(app.status().get("operationState")), "the denial", 180)
        if "operation" in app.argocd.app(app.name):
            app.request("DELETE", "/operation")
        app.argocd.wait_for_operation(app.name)
        assert versions(cluster) == before


def test_a_retry_is_attributed_like_the_first_attempt(deploy, owners):
    state = deploy("thief", "team-a", coveted("taken")[:1]).try_sync(
        retryStrategy={"limit": 1, "backoff": {"duration": "1s"}})
    assert state["retryCount"] == 1 and CRD_RULE in state["message"]


def test_listing_anothers_object_gives_no_working_delete_button(cluster, deploy, owners):
    before = versions(cluster)
    installed, secret, _ = coveted()
    app = deploy("thief", "team-a", [installed, secret])
    assert CRD_RULE in app.delete_resource(installed).text
    assert "team-b" in app.delete_resource(secret).text
    assert versions(cluster) == before


def test_a_tenant_that_bundles_the_crd_does_not_block_its_upgrade(cluster, deploy, owners, ordinary):
    deploy("bundler", "team-a", coveted()[:1])
    platform = owners[0]
    for how in ("Replace=false", "Replace=true"):
        upgraded = annotated(crd("Database", "platform.example.com", how), sync_options=how)
        platform.publish([upgraded])
        platform.sync()
        assert cluster.api.get(upgraded)["spec"]["versions"] == upgraded["spec"]["versions"]


def test_what_a_tenant_syncs_is_never_housekeeping(cluster, deploy):
    manifests = [forbidden(config_map("argocd-app-controller-shard-cm", namespace="argocd")),
                 application("escaped", "platform")]
    app = deploy("impostor", "team-a", manifests)
    reasons = {each["kind"]: each["message"] for each in app.try_sync()["syncResult"]["resources"]}
    assert LABEL_RULE in reasons["ConfigMap"] and CHILD_RULE in reasons["Application"]
    assert not any(cluster.api.get(each) for each in manifests)


def test_an_event_in_a_delete_hook_is_not_housekeeping(cluster, gate, deploy):
    """Argo CD leaves Events out of a sync, but not out of its delete hooks."""
    event = ref("v1", "Event", "fake", "argocd", source={"component": "argocd-application-controller"},
                involvedObject={"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "namespace": "argocd"})
    hooks = [annotated(each, hook="PostDelete") for each in (forbidden(event), config_map("end"))]
    app = deploy("herald", "team-a", hooks)
    eventually(lambda: cluster.api.get(app.manifest)["metadata"].get("finalizers"), "the hooks' finalizer", 180)
    app.forget()
    eventually(lambda: any('"Event"' in line and LABEL_RULE in line for line in gate.logs().splitlines()), timeout=180)
    succeeded(cluster.api.patch(app.manifest, {"metadata": {"finalizers": None}}))
    assert not cluster.api.get(event)


class TestFromOutside:
    """Argo CD manages a second cluster, whose projectgate has default values and knows nothing of it."""

    @pytest.fixture(scope="class")
    def edge(self, argocd, tmp_path_factory):
        with Cluster(tmp_path_factory.mktemp("edge")) as second, ManagedCluster(argocd, second, "edge") as managed:
            install_argocd_crds(second)
            with Release(second, tmp_path_factory.mktemp("release")) as release:
                release.install()
                yield managed, release.start()

    def test_an_outer_argocd_creates_and_prunes(self, deploy, edge):
        managed, replica = edge
        kept = [crd("Outer", "a.example.com"), role("outer", "get", "default")]
        pruned = config_map("outer", namespace="default")
        app = deploy("outer", "platform", [*kept, pruned], destination={"name": "edge", "namespace": "default"}).sync()
        assert all(managed.api.get(each) for each in [*kept, pruned])
        app.publish(kept)
        app.sync(prune=True, resources=[{"kind": "ConfigMap", "namespace": "default", "name": "outer"}])
        assert not managed.api.get(pruned)
        assert replica.metric("projectgate_attributions_total", evidence="outer-argocd") >= 4

    def test_rotate_auth_replaces_the_token(self, argocd, edge):
        managed, replica = edge
        [before] = managed.token_secrets()
        succeeded(argocd.request("POST", f"/api/v1/clusters/{quote(managed.cluster.url, safe='')}/rotate-auth", {}))
        [after] = managed.token_secrets()
        assert after != before and managed.api.get(managed.account)["secrets"] == [{"name": after}]
        assert replica.metric("projectgate_attributions_total", evidence="token-rotation") == 3


@pytest.fixture
def impersonation(cluster, argocd):
    def switch(enabled):
        settings = ref("v1", "ConfigMap", "argocd-cm", "argocd")
        data = {"application.sync.impersonation.enabled": json.dumps(enabled)}
        succeeded(cluster.api.patch(settings, {"data": data}))
        eventually(lambda: argocd.request("GET", "/api/v1/settings").json.get("impersonationEnabled", False) == enabled)
    cluster.service_account("team-a", "deployer", "cluster-admin")
    switch(True)
    yield
    switch(False)


def test_an_impersonated_sync_is_judged_by_its_project(cluster, gate, deploy, impersonation):
    own = crd("Impersonated", "a.example.com")
    app = deploy("impersonated", "team-a", [config_map("impersonated"), own]).sync()
    assert cluster.api.get(own) and live_value(cluster, "impersonated")
    app.publish([forbidden(config_map("impersonated"))])
    assert LABEL_RULE in app.try_sync()["message"]
    assert "system:serviceaccount:team-a:deployer" in gate.logs()
