"""References through a real Argo CD and its plugin server, with the chart's webhook and refresher."""

import base64
import json
import time
from contextlib import contextmanager

import pytest
import yaml
from harness import ROOT
from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import Daemon
from harness.chart import NAMESPACE, project_policy
from harness.git import Repository
from harness.network import fetch, free_port
from harness.plugins import grant_sidecar, secret, start_plugin_server
from harness.waiting import eventually

MARKER = "m4rker"
FIRST = f"{MARKER} pa$word\nsecond line"

RENDER = """printf '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "%s"}, "data": {"one": "%s", "two": "%s"}}' \
  "$ARGOCD_APP_NAME" "$(printf %s "$ARGOCD_ENV_MY_VAR1" | base64 -w0)" "$(printf %s "$ARGOCD_ENV_MY_VAR2" | base64 -w0)" """
SCRIPT_PLUGIN = yaml.safe_dump({
    "apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "script"},
    "spec": {"generate": {"command": ["projectgate", "plugin-env", "--", "sh", "-c", RENDER]}}})


@pytest.fixture(scope="module")
def webhook(cluster, release, argocd):
    cluster.api.namespaces("team-a", "team-b")
    release.install({"refresh": {"enabled": True, "namespaces": ["team-a"]}})
    cluster.api.apply(app_project("team-a"), project_policy("team-a", secrets=[{"namespace": "team-a", "name": "my-*"}]),
                      secret("team-a", "my-secret1", MY_VAR1=FIRST), secret("team-a", "my-secret2", MY_VAR2=MARKER + "2"),
                      secret("team-a", "my-db", password=FIRST), secret("team-b", "theirs", key=MARKER))
    kubeconfig = grant_sidecar(cluster, "team-a", "team-b")
    start_plugin_server(argocd, SCRIPT_PLUGIN, kubeconfig)
    start_plugin_server(argocd, yaml.safe_load((ROOT / "plugins/helm.yaml").read_text())["data"]["plugin.yaml"], kubeconfig)
    return release.start()


@pytest.fixture(scope="module")
def plugin_app(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("repository"))
    repository.commit({
        "plain/README": "Rendered by a script.",
        "sneaky/.argocd-source.yaml": {"plugin": {"env": [{"name": "MY_VAR1", "value": "secretKeyRef://team-b/theirs/key"}]}},
        "chart/Chart.yaml": {"apiVersion": "v2", "name": "demo", "version": "1.0.0"},
        "chart/templates/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }}}, "
                                       "data: {one: {{ b64enc .Values.db.password }}}}"})

    def make(name, path="plain", **plugin):
        app = application(name, "team-a", repository.url, path, syncPolicy={"automated": {"selfHeal": True}})
        app["spec"]["source"]["plugin"] = {"name": "script", **plugin}
        return app
    return make


def rendered(cluster, name):
    found = cluster.api.get(ref("v1", "Secret", name, "team-a")) or {}
    return {key: base64.b64decode(value).decode() for key, value in found.get("data", {}).items()}


def assert_holds_no_value(*texts):
    for text in texts:
        assert MARKER not in text and base64.b64encode(MARKER.encode()).decode() not in text


@pytest.fixture(scope="module")
def synced(cluster, webhook, plugin_app, projectgate):
    """`both` reads two Secrets through the script, and `helmed` a third through the shipped Helm plugin."""
    written = plugin_app("both", envFrom={"secretRef": {"name": "my-secret2"}}, env=[
        {"name": "MY_VAR1", "valueFrom": {"secretKeyRef": {"name": "my-secret1", "key": "MY_VAR1"}}}])
    assert not cluster.api.try_apply(written).ok
    cluster.api.apply(projectgate("export", "-p", "-", stdin=yaml.safe_dump(written), check=True).stdout)
    helmed = plugin_app("helmed", "chart", parameters=[
        {"name": "helm-parameters", "map": {"db.password": "secretKeyRef://my-db/password"}}])
    helmed["spec"]["source"]["plugin"]["name"] = "projectgate-helm"
    cluster.api.apply(helmed)
    eventually(lambda: rendered(cluster, "both") and rendered(cluster, "helmed"), "the first syncs", 240)


def test_exported_references_are_synced_byte_for_byte(cluster, synced):
    assert rendered(cluster, "both") == {"one": FIRST, "two": MARKER + "2"}
    assert rendered(cluster, "helmed") == {"one": FIRST}


def test_admission_refuses_another_projects_secret_alike_whether_or_not_it_exists(cluster, webhook, plugin_app):
    def refusal(name):
        app = plugin_app("greedy", env=[{"name": "A", "value": f"secretKeyRef://team-b/{name}/key"}])
        answer = cluster.api.create(app, dryRun="All")
        assert answer.status == 403, answer.text
        return answer.message.replace(name, "NAME")
    assert refusal("theirs") == refusal("absent")
    assert "spec.source.plugin.env[A]: the Secret team-b/NAME is not granted to the project team-a" in refusal("theirs")


def test_a_reference_from_the_repository_is_refused_when_the_plugin_runs(cluster, argocd, webhook, plugin_app):
    cluster.api.apply(plugin_app("sneaky", "sneaky"))
    eventually(lambda: "the Secret team-b/theirs is not granted" in json.dumps(argocd.app("sneaky").get("status")),
               "the refusal", 240)
    assert not rendered(cluster, "sneaky")
    assert_holds_no_value(json.dumps(argocd.app("sneaky")))
    succeeded(cluster.api.delete(argocd.app("sneaky")))


def test_a_rotation_renews_its_applications_once_and_no_others(cluster, argocd, release, webhook, synced, tmp_path):
    state = ref("v1", "ConfigMap", "projectgate-refresh", NAMESPACE)
    log = tmp_path / "refresh.log"

    @contextmanager
    def refresher():
        port = free_port()
        with Daemon([*release.arguments("projectgate-refresh"), f"--ops-listen=127.0.0.1:{port}"], log) as daemon:
            daemon.wait_until(lambda: fetch(f"http://127.0.0.1:{port}/readyz").ok, "/readyz")
            yield

    def digests():
        return (cluster.api.get(state) or {}).get("data", {})

    def refreshed():
        lines = [json.loads(line) for line in log.read_text().splitlines()]
        return [line["application"] for line in lines if line["msg"] == "refreshed"]

    with refresher():
        eventually(lambda: sorted(digests()) == ["argocd_both", "argocd_helmed"], "the first round", 120)
        for name in ("both", "helmed"):
            eventually(lambda: "argocd.argoproj.io/refresh" not in json.dumps(argocd.app(name)["metadata"].get("annotations")),
                       "the first refresh", 120)
        before, started = digests(), time.monotonic()
        cluster.api.apply(secret("team-a", "my-unused", key="x"), secret("team-a", "my-secret1", MY_VAR1=MARKER + " rotated"))
        eventually(lambda: rendered(cluster, "both")["one"] == MARKER + " rotated", "the rotated value", 240)
        print(f"the rotated value was synced after {time.monotonic() - started:.1f} s")
        eventually(lambda: digests() != before, "the stored digest")
    assert refreshed()[2:] == ["both"]

    cluster.api.apply(secret("team-a", "my-db", password=MARKER + " changed while down"))
    with refresher():
        eventually(lambda: rendered(cluster, "helmed")["one"] == MARKER + " changed while down", "catching up", 240)
    assert refreshed()[2:] == ["both", "helmed"]

    apps = [json.dumps(argocd.app(name)["metadata"]) for name in ("both", "helmed")]
    assert_holds_no_value(log.read_text(), webhook.logs(), webhook.ops("/metrics").text, json.dumps(digests()), *apps)


def test_the_webhooks_account_cannot_read_tenants_secrets(cluster, webhook):
    api = cluster.api.with_token(cluster.token(NAMESPACE, "projectgate"))
    assert api.request("GET", "/api/v1/namespaces/team-a/secrets").status == 403
    assert api.request("GET", "/api/v1/namespaces/team-a/secrets/my-secret1").status == 403
