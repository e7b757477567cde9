"""Lookups in `serve` follow a real API server, and fail closed when they cannot."""

import pytest

from harness.api import ref, succeeded
from harness.binary import ARGOCD_SERVER, admission_review
from harness.chart import POLICY_CRD, project_policy
from harness.cluster import RBAC
from harness.live_tenant import Tenant
from harness.tenancy import crd, workload
from harness.tenants import tracked
from harness.waiting import eventually

OWN_RULES = [{"apiGroups": ["argoproj.io", "projectgate.dev", "coordination.k8s.io", "apps"], "resources": ["*"], "verbs": ["*"]},
             {"apiGroups": ["*"], "resources": ["configmaps", "namespaces", "gizmos"], "verbs": ["list", "watch"]}]


def grant(api, *resources):
    more = [{"apiGroups": [""], "resources": list(resources), "verbs": ["list", "watch"]}] if resources else []
    api.apply(ref(RBAC, "ClusterRole", "gate", rules=OWN_RULES + more))


@pytest.fixture(scope="module")
def api(cluster):
    cluster.api.apply(POLICY_CRD.read_text())
    grant(cluster.api)
    return cluster.api


@pytest.fixture(scope="module")
def webhook(api, cluster, module_serve):
    return module_serve("--kubeconfig", cluster.service_account("default", "gate", "gate"))


@pytest.fixture
def tenant(api, webhook, request):
    name = request.node.name.removeprefix("test_").replace("_", "-")[:30].strip("-")
    api.namespaces(name)
    made = Tenant(api, name).create()
    eventually(lambda: made.allowed(webhook))
    yield made
    api.delete(project_policy(name))


def look_up(tenant, jq, kind="ConfigMap", group="", **lookup):
    """The probe's message is the names that were found."""
    probe = {"name": "probe", "jq": jq, "messageJq": '"found \\([$lookups.all[].metadata.name] | join(" "))."'}
    return tenant.api.apply(project_policy(tenant.name, lookups=[{"name": "all", "group": group, "kind": kind, **lookup}],
                                           require=[{"group": "", "kind": "ConfigMap", "validation": [probe]}]))


def readiness(api, policy):
    [ready] = [each for each in api.get(policy).get("status", {}).get("conditions", []) if each["type"] == "Ready"] or [{}]
    return f"{ready.get('reason')}: {ready.get('message')}"


def test_a_keyed_lookup_follows_each_change(api, webhook, tenant):
    look_up(tenant, "$lookups.all == []", scope="cluster", key='.data.claims // (.metadata.name | select(. == "probe"))')
    rival = api.apply(ref("v1", "ConfigMap", "rival", "default", data={"claims": "probe"}))
    eventually(lambda: "found rival." in tenant.denial(webhook))
    succeeded(api.patch(rival, {"data": {"claims": "another"}}))
    eventually(lambda: tenant.allowed(webhook))
    succeeded(api.patch(rival, {"data": {"claims": "probe"}}))
    eventually(lambda: "found rival." in tenant.denial(webhook))
    succeeded(api.delete(rival))
    eventually(lambda: tenant.allowed(webhook))


def test_an_edit_that_reads_more_fields_fails_no_write(api, webhook, tenant):
    api.apply(ref("v1", "ConfigMap", "there", tenant.name, data={str(number): "x" for number in range(4)}))
    for number in range(4):
        policy = look_up(tenant, f'any($lookups.all[]; .data["{number}"] == "x")')
        while api.get(policy).get("status", {}).get("observedGeneration") != policy["metadata"]["generation"]:
            assert tenant.denial(webhook) == ""
        assert tenant.denial(webhook) == ""


def test_a_missing_right_is_an_error_for_its_own_policy_until_it_is_granted(api, webhook, tenant):
    neighbour = Tenant(api, "neighbour").create()
    policy = look_up(tenant, "$lookups.all == []", "LimitRange")
    eventually(lambda: readiness(api, policy).startswith("LookupFailed") and "limitranges" in readiness(api, policy))
    assert "grant projectgate list and watch" in tenant.denial(webhook)
    assert neighbour.allowed(webhook)
    grant(api, "limitranges")
    eventually(lambda: tenant.allowed(webhook) and readiness(api, policy).startswith("Compiled"))
    grant(api)
    eventually(lambda: "grant projectgate list and watch" in tenant.denial(webhook))


def test_a_kind_may_come_after_its_policy_and_go_again(api, webhook, tenant):
    look_up(tenant, "$lookups.all == []", "Gizmo", "late.example.com")
    eventually(lambda: "serves no kind Gizmo" in tenant.denial(webhook))
    definition = api.apply(crd("Gizmo", "late.example.com", "first"))
    eventually(lambda: tenant.allowed(webhook))
    succeeded(api.delete(definition))
    eventually(lambda: "the lookup all is not to be had" in tenant.denial(webhook))


def test_the_namespace_and_the_application_are_watched(api, webhook, tenant):
    tenant.require('$namespaceObject.metadata.labels.tier == "gold" and $application.metadata.labels.tier == "gold"')
    eventually(lambda: "this must be true" in tenant.denial(webhook))
    for obj in (ref("v1", "Namespace", tenant.name), ref("argoproj.io/v1alpha1", "Application", tenant.name, "argocd")):
        assert not tenant.allowed(webhook)
        succeeded(api.patch(obj, {"metadata": {"labels": {"tier": "gold"}}}))
    eventually(lambda: tenant.allowed(webhook))


def test_a_namespace_that_the_watch_lacks_is_not_null(api, webhook):
    tenant = Tenant(api, "never-made").create()
    tenant.require('$namespaceObject.metadata.labels.tier != "gold"')
    eventually(lambda: "the watch has not delivered never-made" in tenant.denial(webhook))


def test_a_write_to_scale_is_judged_as_its_workload(api, webhook, tenant):
    deployment = workload("Deployment", "web")
    deployment["metadata"] |= {"namespace": tenant.name, "labels": {"most": "3"}}
    api.apply(tracked(deployment, tenant.name))
    rules = [{"name": "few", "jq": ".spec.replicas <= (.metadata.labels.most | tonumber)"},
             {"name": "old", "jq": 'all(images; startswith("ours/"))'}]
    api.apply(project_policy(tenant.name, existingViolations="allow",
                             require=[{"group": "apps", "kind": "Deployment", "validation": rules}]))

    def scale_to(spec):
        scale = ref("autoscaling/v1", "Scale", "web", tenant.name, spec=spec)
        return webhook.review(admission_review(scale, scale | {"spec": {"replicas": 1}}, ARGOCD_SERVER, subResource="scale",
                                               resource={"group": "apps", "version": "v1", "resource": "deployments"}))

    eventually(lambda: "rule few" in scale_to({"replicas": 4}).get("status", {}).get("message", ""))
    for spec in ({"replicas": 3}, {}):
        answer = scale_to(spec)
        assert answer["allowed"] and "existing violation" in answer["warnings"][0]


def test_an_outage_is_an_error_and_what_changed_meanwhile_is_seen(api, cluster, webhook, tenant):
    look_up(tenant, "$lookups.all == []")
    rival = api.apply(ref("v1", "ConfigMap", "rival", tenant.name))
    eventually(lambda: "found rival." in tenant.denial(webhook))
    succeeded(api.delete(rival))
    eventually(lambda: tenant.allowed(webhook))
    cluster.stop_apiserver()
    try:
        eventually(lambda: "the lookup all is not to be had" in tenant.denial(webhook))
    finally:
        cluster.start_apiserver()
    api.apply(ref("v1", "ConfigMap", "rival", tenant.name))
    eventually(lambda: "found rival." in tenant.denial(webhook))
