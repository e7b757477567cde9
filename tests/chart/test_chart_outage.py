"""A real Argo CD, started and used while the chart is installed and no replica runs."""

import pytest
from tenant import MESSAGE, colour_policy

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import CONTROLLER
from harness.chart import NAME, NAMESPACE
from harness.cluster import WEBHOOKS
from harness.git import Repository
from harness.waiting import eventually

UNREACHABLE = 'failed calling webhook "gate.projectgate.dev"'


@pytest.fixture(scope="module", autouse=True)
def installed_before_argo_cd_starts(cluster, release):
    cluster.api.namespaces("team-a")
    cluster.api.apply(app_project("team-a"), colour_policy("green"))


@pytest.fixture
def deploy(cluster, argocd, tmp_path):
    """Makes an Application of some objects. Returns a function that syncs it."""
    def make(name, *objects):
        repository = Repository(tmp_path / name)
        repository.commit({"objects.yaml": list(objects)})
        cluster.api.apply(application(name, "team-a", repository.url))
        assert argocd.refresh(name)["status"]["sync"]["status"] == "OutOfSync"
        return lambda **sync: argocd.sync(name, **sync)
    return make


def green(name):
    return ref("v1", "ConfigMap", name, "team-a", data={"colour": "green"})


def test_a_sync_is_refused_while_status_and_events_are_written(cluster, deploy):
    state = deploy("web", green("web"))()
    assert state["phase"] == "Failed" and UNREACHABLE in state["message"]
    assert cluster.api.get(green("web")) is None
    eventually(lambda: cluster.api.list(ref("v1", "Event"), fieldSelector="involvedObject.name=web"), "an Event")


@pytest.mark.parametrize("option", ["Validate=true", "Replace=true", "ServerSideApply=true"])
def test_no_synced_object_passes_for_housekeeping(cluster, deploy, option):
    name = option.split("=")[0].lower()
    credential = ref("v1", "Secret", name, "argocd")
    credential["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "repository"}
    existing = cluster.api.apply(application(f"{name}-existing", "team-a"))
    objects = [
        ref("v1", "ConfigMap", "argocd-app-controller-shard-cm", "argocd"),
        ref("v1", "ConfigMap", "argocd-tls-certs-cm", "argocd"),
        credential,
        application(f"{name}-child", "team-a"),
        application(existing["metadata"]["name"], "team-a") | {"status": {"resources": [{"name": "web"}]}},
    ]
    results = deploy(name, *objects)(syncOptions=[option])["syncResult"]["resources"]
    assert [result["name"] for result in results if UNREACHABLE not in result["message"]] == []
    assert len(results) == len(objects)


def test_argo_cds_api_still_manages_applications(cluster, argocd):
    app = application("by-api", "team-a")
    eventually(lambda: argocd.request("POST", "/api/v1/applications?validate=false", app).ok, interval=0.5)
    eventually(lambda: argocd.request("DELETE", "/api/v1/applications/by-api?cascade=false").ok, interval=0.5)
    assert cluster.api.get(app) is None


def test_other_users_write_and_an_administrator_repairs_policies(cluster):
    succeeded(cluster.api.create(green("by-admin")))
    succeeded(cluster.api.impersonating("system:serviceaccount:team-a:operator").create(green("by-operator")))
    succeeded(cluster.api.patch(colour_policy(), {"spec": {"adoption": "allow"}}))


def test_argo_cd_can_repair_projectgates_own_namespace_and_no_other(cluster):
    controller = cluster.api.impersonating(CONTROLLER)
    succeeded(controller.patch(ref("apps/v1", "Deployment", NAME, NAMESPACE), {"metadata": {"labels": {"a": "b"}}}))
    assert UNREACHABLE in controller.create(ref("v1", "ConfigMap", "other", "kube-system")).message
    assert UNREACHABLE in controller.delete(ref("v1", "Namespace", NAMESPACE), dryRun="All").message


def test_with_projectgate_up_a_finalizer_can_leave_an_object_that_breaks_the_rules(cluster, release, deploy):
    held = green("held")
    held["metadata"]["finalizers"] = ["example.com/hold"]
    sync = deploy("held", held)
    replica = release.start()
    assert sync()["phase"] == "Succeeded"

    controller = cluster.api.impersonating(CONTROLLER)
    cluster.api.apply(colour_policy("blue"))
    eventually(lambda: MESSAGE in controller.patch(held, {"data": {"more": "x"}}, dryRun="All").text, "the new rule")
    succeeded(cluster.api.delete(held))
    succeeded(controller.patch(held, {"metadata": {"finalizers": None}}))
    assert cluster.api.get(held) is None
    release.kill(replica)


def test_breaking_the_glass_lets_syncs_through(cluster, deploy):
    sync = deploy("urgent", green("urgent"))
    assert sync()["phase"] == "Failed"
    succeeded(cluster.api.delete(ref(*WEBHOOKS, NAME)))
    cluster.sync_webhooks()
    assert sync()["phase"] == "Succeeded"
