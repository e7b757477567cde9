"""A second API server as the destination: first with no projectgate, then with one of its own."""

import base64
import json

import pytest

from harness.api import ref, succeeded
from harness.binary import BINARY
from harness.chart import NAMESPACE, Release
from harness.cluster import Cluster
from harness.tenancy import annotated, config_map, crd, held_job
from whole_syncs.buttons import MARK, install_actions, marks_for, press
from whole_syncs.gate import documented, plan_values, refusal
from whole_syncs.projects import CRD_RULE, SECRET_RULE, cluster_role, own_crd

PREINSTALLED = crd("Database", "platform.example.com")


@pytest.fixture(scope="module")
def edge(cluster, installed, tmp_path_factory):
    """Registered as `argocd cluster add` would."""
    with Cluster(tmp_path_factory.mktemp("edge")) as running:
        running.service_account("kube-system", "argocd-manager", "cluster-admin")
        running.api.namespaces("team-a", "team-b", NAMESPACE)
        running.api.apply(PREINSTALLED)
        config = {"bearerToken": running.token("kube-system", "argocd-manager"),
                  "tlsClientConfig": {"caData": base64.b64encode(running.certificate.cert.read_bytes()).decode()}}
        secret = ref("v1", "Secret", "edge", "argocd",
                     stringData={"name": "edge", "server": running.url, "config": json.dumps(config)})
        secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "cluster"}
        cluster.api.apply(secret)
        yield running
        cluster.api.delete(secret)


@pytest.fixture
def deploy_there(edge, deploy):
    return lambda name, project, manifests: deploy(
        name, project, manifests, namespace=project, destination={"name": "edge", "namespace": project})


def test_the_hub_alone_protects_a_preinstalled_crd(edge, gate, deploy_there):
    before = edge.api.get(PREINSTALLED)
    changed = crd("Database", "platform.example.com", "taken")
    invalid = crd("Database", "platform.example.com", scope="Cluster")
    app = deploy_there("remote", "team-a", [config_map("remote"), changed])
    assert CRD_RULE in refusal(app.request("POST", "/sync", {}))
    for attempt in (annotated(invalid, sync_options="Force=true"), annotated(changed, hook="PreSync"),
                    annotated(changed, sync_options="Force=true,Replace=true")):
        revision = app.commit([config_map("remote"), attempt])
        assert CRD_RULE in refusal(app.request("POST", "/sync", {"revision": revision}))
    assert edge.api.get(PREINSTALLED) == before and not edge.api.get(config_map("remote", namespace="team-a"))

    app.sync(revision=app.commit([config_map("remote"), own_crd("team-a", "Remote")]))
    assert edge.api.get(own_crd("team-a", "Remote"))


def test_a_sync_to_another_cluster_goes_on_while_projectgate_is_down(edge, installed, deploy_there):
    app = deploy_there("unwatched", "team-a", [config_map("unwatched")])
    installed.run(replicas=0)
    app.sync()
    assert edge.api.get(config_map("unwatched", namespace="team-a"))


@pytest.fixture(scope="module")
def edge_replica(cluster, argocd, edge, tmp_path_factory):
    argocd.shell(documented("hub-and-spoke", "1. Make a read-only account on the hub").replace("--context hub", ""))
    kubeconfig = cluster.service_account("argocd", "projectgate-reader").read_text()
    edge.api.apply(ref("v1", "Secret", "hub", NAMESPACE, stringData={"kubeconfig": kubeconfig}),
                   ref("v1", "Secret", "argocd", NAMESPACE,
                       data=cluster.api.get(ref("v1", "Secret", "argocd", NAMESPACE))["data"]))
    with Release(edge, tmp_path_factory.mktemp("release")) as release:
        release.install({"hub": {"kubeconfigSecret": "hub"}, "cluster": {"server": edge.url, "name": "edge"},
                         "plans": plan_values(argocd), "actions": {"enabled": True}})
        yield release.start()
        release.uninstall()


def test_a_managed_clusters_own_projectgate_tells_writes_apart_by_their_plans(edge, gate, deploy_there, edge_replica):
    other = deploy_there("edge-waiting", "team-b", [])
    other.start_held_sync(revision=other.commit([held_job(), config_map("later")]))
    app = deploy_there("edge-busy", "team-a", [])
    for verb in ("get", "list"):
        app.sync(revision=app.commit([own_crd("team-a", "Edge", verb), cluster_role("team-a-edge", verb)]))
    assert edge_replica.metric("projectgate_plan_fetches_total", result="ok") > 0
    assert edge_replica.metric("projectgate_admission_requests_total", result="denied") == 0, edge_replica.logs()

    # The hub's plan cannot see this value.
    secret = ref("v1", "Secret", "login", "team-a", stringData={"password": "secret"})
    assert SECRET_RULE in app.try_sync(revision=app.commit([secret]))["message"]
    assert not edge.api.get(secret)
    other.terminate()


def test_under_the_shared_account_the_button_runs_an_action_and_a_sync_does_not(argocd, edge, gate, deploy_there,
                                                                                edge_replica):
    install_actions(argocd, BINARY)
    manifests = [config_map("applied"), annotated(config_map("replaced"), sync_options="Replace=true")]
    applied, replaced = (config_map(name, namespace="team-a") for name in ("applied", "replaced"))
    app = deploy_there("edge-button", "team-a", manifests).sync()
    uid = edge.api.get(applied)["metadata"]["uid"]
    app.sync(revision=app.commit([marks_for(manifest, uid) for manifest in manifests]))
    for obj in (applied, replaced):
        annotations = edge.api.get(obj)["metadata"]["annotations"]
        assert MARK + "name" in annotations and "shout" not in annotations

    succeeded(press(app, applied, "shout", text="edge"))
    annotations = edge.api.get(applied)["metadata"]["annotations"]
    assert annotations["shout"] == "EDGE" and MARK + "name" not in annotations
