"""A real Argo CD installs the chart from the files in examples/install."""

import re
import shutil

import yaml
from tenant import add_tenant, verdict

from harness import ROOT
from harness.api import ref, succeeded
from harness.chart import CHART, NAME, NAMESPACE, Release, render
from harness.network import free_port
from harness.service import ServiceProxy
from previews.appsets import cluster_secret


def example(name):
    return yaml.safe_load((ROOT / "examples/install" / name).read_text())


def documented_project():
    section = (ROOT / "docs/operate/install.md").read_text().split("\n## Let Argo CD manage it\n")[1]
    return yaml.safe_load(re.search(r"```yaml\n(.*?)```", section, re.DOTALL)[1])


def test_the_application_installs_and_upgrades_it_and_keeps_the_certificate(cluster, argocd, repository, tmp_path):
    api, port = cluster.api, free_port()
    # git stands in for the registry, and loopback for the Services.
    shutil.copytree(CHART, repository.directory / "chart")
    repository.commit({})
    project, app = documented_project(), example("hub.yaml")
    source = app["spec"]["source"]
    project["spec"]["sourceRepos"] = [repository.url]
    source.update(repoURL=repository.url, path="chart", targetRevision="main", chart=None)
    values = source["helm"]["valuesObject"]
    values["webhook"] = {"servicePort": port, "workers": 2, "timeoutSeconds": 30}
    values["plans"].update(argocdServer=argocd.url, caSecret="", timeoutSeconds=30)
    api.namespaces(NAMESPACE)
    api.apply(ref("v1", "Secret", "argocd", NAMESPACE, stringData={"token": "unused"}), project, app)
    state = argocd.wait_for_operation(NAME)
    assert state["phase"] == "Succeeded", state

    with Release(cluster, tmp_path) as release:
        release.service = ServiceProxy(api.get(ref("v1", "Service", NAME, NAMESPACE))["spec"]["clusterIP"], port)
        add_tenant(cluster)
        release.start()
        assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "denied")
        assert argocd.refresh(NAME)["status"]["sync"]["status"] == "Synced"

        def certificate():
            return api.get(ref("v1", "Secret", "projectgate-tls", NAMESPACE))["data"], release.ca_bundle()
        before = certificate()
        # A new version changes a label of every object.
        upgraded = yaml.safe_load((CHART / "Chart.yaml").read_text()) | {"appVersion": "9.0.0"}
        revision = repository.commit({"chart/Chart.yaml": upgraded})
        state = argocd.sync(NAME, revision=revision)
        assert state["phase"] == "Succeeded", state
        role = api.get(ref("rbac.authorization.k8s.io/v1", "ClusterRole", NAME))
        assert role["metadata"]["labels"]["app.kubernetes.io/version"] == "9.0.0"
        assert certificate() == before


def test_the_application_set_tells_each_labelled_cluster_its_name(cluster, argocd):
    cluster.api.apply(documented_project(), cluster_secret("other", "https://127.0.0.1:1/other"),
                      cluster_secret("Edge_1", "https://127.0.0.1:1/edge", {"projectgate.dev/install": "true"}))
    appset = example("fleet.yaml")
    [app] = succeeded(argocd.request("POST", "/api/v1/applicationsets/generate", {"applicationSet": appset}))["applications"]
    assert app["metadata"]["name"] == "projectgate-edge-1"
    [deployment] = [each for each in render(app["spec"]["source"]["helm"]["valuesObject"]) if each["kind"] == "Deployment"]
    arguments = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
    assert {"--cluster-name=Edge_1", "--cluster-server=https://127.0.0.1:1/edge"} <= set(arguments)
