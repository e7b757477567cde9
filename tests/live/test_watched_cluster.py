"""`serve` follows a real API server."""

import json
import re
import resource
import time

import pytest
import yaml

from harness.api import ref, succeeded
from harness.api_proxy import ApiProxy
from harness.argocd import app_project
from harness.binary import ARGOCD_SERVER, admission_review, is_sanitized
from harness.chart import CHART, POLICY_CRD, project_policy
from harness.cluster import RBAC
from harness.live_tenant import Tenant, syncing_application
from harness.tenants import tracked
from harness.waiting import eventually

CRD = ("apiextensions.k8s.io/v1", "CustomResourceDefinition")


@pytest.fixture(scope="module")
def api(cluster):
    cluster.api.apply(POLICY_CRD.read_text())
    return cluster.api


@pytest.fixture(scope="module")
def webhook(api, cluster, module_serve):
    return module_serve("--kubeconfig", cluster.kubeconfig)


@pytest.fixture
def tenant(api, webhook, request):
    made = Tenant(api, request.node.name.removeprefix("test_").replace("_", "-").lower()[:40].strip("-")).create()
    eventually(lambda: made.allowed(webhook))
    return made


def status_of(api, policy):
    stored = api.get(policy)
    assert stored.get("status", {}).get("observedGeneration") == stored["metadata"]["generation"]
    return stored["status"]


def test_a_policy_takes_effect_and_lapses(api, webhook, tenant):
    started = time.monotonic()
    policy = tenant.require("false")
    eventually(lambda: "probe" in tenant.denial(webhook), interval=0.01)
    print(f"a new policy took {time.monotonic() - started:.3f} s")
    succeeded(api.delete(policy))
    eventually(lambda: tenant.allowed(webhook))


def test_deleted_projects_and_applications_are_forgotten(api, webhook, tenant):
    second = api.apply(syncing_application("short-lived", tenant.name))
    eventually(lambda: tenant.allowed(webhook, "short-lived"))
    succeeded(api.delete(second))
    eventually(lambda: not tenant.allowed(webhook, "short-lived"))
    succeeded(api.delete(app_project(tenant.name)))
    eventually(lambda: not tenant.allowed(webhook))


def test_rules_see_an_edit_of_any_of_a_projects_metadata(api, webhook, tenant):
    tenant.require("$appProject.metadata.finalizers != null")
    eventually(lambda: "probe" in tenant.denial(webhook))
    succeeded(api.patch(app_project(tenant.name), {"metadata": {"finalizers": ["example.com/keep"]}}))
    eventually(lambda: tenant.allowed(webhook))


def test_rules_count_in_argocds_namespace_only_and_applications_anywhere(api, webhook, tenant):
    api.namespaces("elsewhere")
    api.apply(app_project(tenant.name, sourceNamespaces=["elsewhere"]))
    strays = [app_project(tenant.name, namespaceResourceWhitelist=[]),
              project_policy(tenant.name, namespaceResourceWhitelist=[]), syncing_application("remote", tenant.name)]
    for stray in strays:
        stray["metadata"]["namespace"] = "elsewhere"
    api.apply(*strays)
    eventually(lambda: tenant.allowed(webhook, "elsewhere_remote"))
    marker = api.apply(project_policy("marker", projects=["none"]))
    eventually(lambda: status_of(api, marker))
    assert tenant.allowed(webhook)


def test_application_events_do_not_reload_the_rules(api, webhook, tenant):
    policy = tenant.require("true")
    eventually(lambda: status_of(api, policy))
    loads = webhook.logs().count("loaded projects")
    api.apply(*(syncing_application(f"busy-{i}", tenant.name) for i in range(5)))
    eventually(lambda: tenant.allowed(webhook, "busy-4"))
    assert webhook.logs().count("loaded projects") == loads > 0


def test_global_projects_follow_argocd_cm_and_a_broken_one_changes_nothing(api, webhook, tenant):
    api.apply(app_project("global", namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}]))
    succeeded(api.patch(app_project(tenant.name), {"metadata": {"labels": {"tier": "low"}}}))
    selector = [{"projectName": "global", "labelSelector": {"matchLabels": {"tier": "low"}}}]
    settings = api.apply(ref("v1", "ConfigMap", "argocd-cm", "argocd", data={"globalProjects": yaml.dump(selector)}))
    eventually(lambda: not tenant.allowed(webhook))

    succeeded(api.patch(settings, {"data": {"globalProjects": "[unclosed"}}))
    eventually(lambda: "read argocd-cm" in webhook.logs())
    later = Tenant(api, "after-broken-settings").create()
    eventually(lambda: later.allowed(webhook))
    assert not tenant.allowed(webhook)
    succeeded(api.delete(settings))
    eventually(lambda: tenant.allowed(webhook))


def test_broken_global_projects_hold_up_neither_a_start_nor_other_settings(api, cluster, serve, webhook, tenant):
    settings = api.apply(ref("v1", "ConfigMap", "argocd-cm", "argocd", data={"globalProjects": "[unclosed"}))
    try:
        newcomer = serve("--kubeconfig", cluster.kubeconfig, "--lease", "broken-settings")
        assert tenant.allowed(newcomer) and "data.globalProjects" in newcomer.logs()
        # The tenant's objects bear no installation id, so their tracking ids stop counting.
        succeeded(api.patch(settings, {"data": {"installationID": "another"}}))
        eventually(lambda: not tenant.allowed(newcomer))
        eventually(lambda: not tenant.allowed(webhook))
    finally:
        succeeded(api.delete(settings))
    eventually(lambda: tenant.allowed(webhook))


def test_rules_that_found_no_worker_are_compiled_again_without_an_edit(cluster, serve, tenant):
    if is_sanitized():
        pytest.skip("a sanitizer needs descriptors of its own")
    starved = serve("--kubeconfig", cluster.kubeconfig, "--lease", "starved")
    # The second change can only have come through a watch, which needs no further descriptor.
    tenant.require("false")
    eventually(lambda: not tenant.allowed(starved))
    tenant.require("true")
    eventually(lambda: tenant.allowed(starved))

    usual = resource.prlimit(starved.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(starved.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    try:
        tenant.require('.kind == "ConfigMap"')
        eventually(lambda: "cannot start a worker" in starved.logs())
    finally:
        resource.prlimit(starved.pid, resource.RLIMIT_NOFILE, usual)
    eventually(lambda: tenant.allowed(starved))


def test_status_says_whether_it_compiled_and_what_it_covers(api, webhook):
    def rules(jq):
        return project_policy("covering", projects=["covered-*"],
                              require=[{"group": "*", "kind": "*", "validation": [{"jq": jq}]}])

    policy = api.apply(app_project("covered-b"), app_project("covered-a"), rules("true"))
    status = eventually(lambda: (found := status_of(api, policy))["projectCount"] == 2 and found)
    assert status["projects"] == ["covered-a", "covered-b"]
    assert [(c["type"], c["status"], c["reason"]) for c in status["conditions"]] == [("Ready", "True", "Compiled")]

    succeeded(api.delete(app_project("covered-a")))
    eventually(lambda: status_of(api, policy)["projects"] == ["covered-b"])
    api.apply(rules("nonesuch"))
    [condition] = eventually(lambda: status_of(api, policy))["conditions"]
    assert (condition["status"], condition["reason"]) == ("False", "Invalid")
    assert "spec.require[0].validation[0]" in condition["message"]


def test_an_uncovered_impersonated_account_is_logged(api, webhook):
    api.apply(app_project("impersonating", destinationServiceAccounts=[
        {"server": "*", "namespace": "shop", "defaultServiceAccount": "deployer"}]))
    eventually(lambda: "system:serviceaccount:shop:deployer" in webhook.logs())


def test_owners_are_looked_up_in_the_cluster(api, webhook, tenant):
    api.namespaces(tenant.name)
    owner = tracked(ref("v1", "ConfigMap", "owner", tenant.name), tenant.name)
    child = ref("v1", "ConfigMap", "child", tenant.name)
    child["metadata"]["ownerReferences"] = [{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "controller": True,
                                             "uid": api.apply(owner)["metadata"]["uid"]}]
    review = admission_review(child | {"data": {"a": "b"}}, child, ARGOCD_SERVER)
    eventually(lambda: webhook.review(review)["allowed"])
    succeeded(api.delete(owner))
    assert not webhook.review(review)["allowed"]


def test_every_page_is_read(api, cluster, serve, tenant):
    for number in range(110):
        succeeded(api.create(syncing_application(f"page-{number:03}", tenant.name)))
    newcomer = serve("--kubeconfig", cluster.kubeconfig, "--lease", "paging")
    assert tenant.allowed(newcomer, "page-000") and tenant.allowed(newcomer, "page-109")


def test_no_value_that_a_tenant_can_store_blocks_the_watch_or_the_list(api, cluster, serve, webhook, tenant, request):
    odd = syncing_application("odd", tenant.name)
    odd["spec"]["source"]["helm"] = {"valuesObject": {"large": 1e20, "deep": json.loads("[" * 300 + "]" * 300)}}
    request.addfinalizer(lambda: api.delete(odd))
    succeeded(api.create(odd))
    eventually(lambda: tenant.allowed(webhook, "odd"))
    assert tenant.allowed(serve("--kubeconfig", cluster.kubeconfig, "--lease", "odd"), "odd")


def test_an_expired_watch_lists_again(api, webhook, tenant):
    # A changed CRD ends its watches, and its new cache starts after every earlier resourceVersion.
    def lists():
        lines = api.request("GET", "/metrics").text.splitlines()
        labels = ("apiserver_request_total", 'resource="applications"', 'verb="LIST"', 'code="200"')
        return sum(float(line.split()[-1]) for line in lines if all(label in line for label in labels))

    before, log_size = lists(), len(webhook.logs())
    api.apply(ref("v1", "ConfigMap", "moves-the-version-on", "default"))
    succeeded(api.patch(ref(*CRD, "applications.argoproj.io"), {"spec": {"names": {"categories": ["changed"]}}}))
    eventually(lambda: lists() > before, "another list")
    api.apply(syncing_application("after-expiry", tenant.name))
    eventually(lambda: tenant.allowed(webhook, "after-expiry"))
    assert "too old resource version" not in webhook.logs()[log_size:]


def test_a_dropped_watch_resumes_without_a_new_list(api, cluster, serve, tenant, tmp_path):
    def loads():
        """The lists of Applications and ProjectPolicies, without the pages of one item that only ask for a version."""
        return [target for target in proxy.targets if re.search(r"/(applications|projectpolicies)\?limit=(?!1$)", target)]

    doomed = api.apply(syncing_application("doomed", tenant.name))
    with ApiProxy(cluster) as proxy:
        replica = serve("--kubeconfig", proxy.write_kubeconfig(tmp_path), "--lease", "dropped")
        eventually(lambda: tenant.allowed(replica, "doomed") and proxy.is_watching("applications", "projectpolicies"))
        first_loads = loads()
        assert first_loads

        proxy.drop_watches()
        api.apply(syncing_application("after-a-drop", tenant.name))
        eventually(lambda: tenant.allowed(replica, "after-a-drop") and proxy.is_watching("projectpolicies"))

        with proxy.outage():
            succeeded(api.delete(doomed))
            api.apply(syncing_application("in-an-outage", tenant.name))
            tenant.require('$app != "after-a-drop"')
            eventually(lambda: any(target.endswith("/applications?limit=1") for target in proxy.targets))
            assert tenant.allowed(replica, "after-a-drop")
        eventually(lambda: tenant.allowed(replica, "in-an-outage") and not tenant.allowed(replica, "after-a-drop"))
        assert not tenant.allowed(replica, "doomed")
        assert loads() == first_loads


def test_inline_rules_that_vanish_with_the_crd_patch_are_noticed(api, cluster, webhook, tenant):
    crd = ref(*CRD, "appprojects.argoproj.io")
    patch = yaml.safe_load((CHART / "files/appproject-crd-patch.yaml").read_text())
    succeeded(api.patch(crd, patch))
    project = app_project(tenant.name, namespaceResourceWhitelist=[
        {"group": "", "kind": "ConfigMap", "validation": [{"name": "inline", "jq": "false", "message": "Not here."}]}])
    project["metadata"]["annotations"] = {"projectgate.dev/inline-rules": "required"}
    version = eventually(lambda: api.apply(project))["metadata"]["resourceVersion"]
    eventually(lambda: "Not here." in tenant.denial(webhook))

    succeeded(api.patch(crd, [{"op": "remove", "path": step["path"]} for step in patch]))
    eventually(lambda: "inline-rules" in tenant.denial(webhook))
    assert api.get(project)["metadata"]["resourceVersion"] == version


def test_a_managed_cluster_reads_the_hub_with_read_only_rights(api, cluster, serve, projectgate):
    reader = [{"apiGroups": ["argoproj.io", "projectgate.dev", ""], "verbs": ["list", "watch"],
               "resources": ["applications", "appprojects", "projectpolicies", "configmaps"]}]
    leases = [{"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["create", "get", "update"]}]
    api.apply(ref(RBAC, "ClusterRole", "hub-reader", rules=reader), ref(RBAC, "ClusterRole", "spoke", rules=leases))
    flags = ["--kubeconfig", cluster.service_account("default", "spoke", "spoke"), "--lease", "spoke",
             "--hub-kubeconfig", cluster.service_account("default", "hub-reader", "hub-reader")]
    unnamed = projectgate("serve", *flags, "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0")
    assert unnamed.returncode == 2 and "--cluster-server" in unnamed.stderr

    tenant = Tenant(api, "edge").create()
    api.apply(syncing_application("on-edge", "edge", destination={"name": "edge-1", "namespace": "edge"}))
    spoke = serve(*flags, "--cluster-name", "edge-1", "--cluster-server", "https://edge-1.example")

    def allowed(app):
        return tenant.review(spoke, app, user="system:serviceaccount:kube-system:argocd-manager")["allowed"]

    eventually(lambda: allowed("on-edge") and "became the leader" in spoke.logs())
    assert not allowed("edge"), "that Application deploys to the hub"
    tenant.require("false")
    eventually(lambda: not allowed("on-edge"))
    assert "status of ProjectPolicies" not in spoke.logs()


def test_the_last_snapshot_serves_through_a_restart_and_then_catches_up(api, cluster, serve, webhook, tenant):
    tenant.require("false")
    eventually(lambda: "probe" in tenant.denial(webhook))
    synced = webhook.metric("projectgate_watch_last_sync_timestamp_seconds")
    assert synced > 0

    cluster.stop_apiserver()
    eventually(lambda: "cannot connect" in webhook.logs())
    assert "probe" in tenant.denial(webhook) and webhook.ops("/readyz").ok
    newcomer = serve("--kubeconfig", cluster.kubeconfig, ready=False)
    eventually(lambda: "cannot connect" in newcomer.logs())
    assert newcomer.ops("/healthz").ok and not newcomer.ops("/readyz").ok

    cluster.start_apiserver()
    eventually(lambda: tenant.require("true"))
    eventually(lambda: tenant.allowed(webhook) and tenant.allowed(newcomer))
    eventually(lambda: webhook.metric("projectgate_watch_last_sync_timestamp_seconds") > synced)
