import pytest
import yaml
from tenant_objects import crd, route, workload

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.managed import managed
from harness.waiting import eventually


def of_app(app, obj):
    return managed(app, obj["apiVersion"], obj["kind"], obj["metadata"]["name"], "shop", spec=obj["spec"])


def resource(group, kind, name, **fields):
    return {"group": group, "version": "v1", "kind": kind, "name": name, "namespace": "shop", **fields}


@pytest.fixture(scope="module")
def suggest(projectgate, cluster):
    shop = application("shop", "shop", syncPolicy={"syncOptions": ["CreateNamespace=true"]})
    remote = application("remote", "shop", destination={"server": "https://other.example", "namespace": "shop"})
    cluster.api.namespaces("shop")
    cluster.api.apply(
        *map(app_project, ("shop", "other", "idle")), shop, remote, application("other", "other"), crd("acme.example"),
        of_app("shop", workload()), of_app("shop", route("shop.example.com")),
        managed("shop", "v1", "Secret", "login", "shop", stringData={"password": "correct-horse"}),
        workload("Job", "hooks.example/kept/job:1", "kept"), workload(image="unmanaged.example/a/b:1", name="unmanaged"),
        of_app("other", workload(image="other.example/a/b:1", name="other")))
    hooks = [resource("batch", "Job", "kept", hookType="PreSync", hookPhase="Succeeded"),
             resource("", "Pod", "gone", hookType="PostSync", hookPhase="Succeeded"),
             resource("apps", "DaemonSet", "refused", hookType="PostSync", hookPhase="Failed")]
    succeeded(cluster.api.patch(shop, {"status": {
        "resources": [resource("apiextensions.k8s.io", "CustomResourceDefinition", "widgets.acme.example", namespace=""),
                      resource("apps", "Deployment", "web"), resource("", "Service", "unsynced")],
        "operationState": {"phase": "Failed", "startedAt": "2026-01-01T00:00:00Z", "operation": {},
                           "syncResult": {"revision": "main", "resources": hooks}}}}))
    return lambda *flags, kubeconfig=cluster.kubeconfig: projectgate("suggest", "--kubeconfig", kubeconfig, *flags)


def test_the_policy_fits_what_the_project_manages_and_says_what_was_not_seen(suggest, projectgate, cluster):
    result = suggest("--project", "shop")
    assert result.returncode == 0, result.stderr
    spec = yaml.safe_load(result.stdout)["spec"]
    assert spec["params"] == {"namespaces": ["shop"], "registries": ["ghcr.io/acme", "hooks.example/kept"],
                              "domains": ["shop.example.com"], "crdGroups": ["acme.example"]}
    assert [entry["kind"] for entry in spec["namespaceResourceWhitelist"] if "validation" not in entry] == [
        "Pod", "Secret", "Deployment", "Job", "Ingress"]
    assert [(entry["kind"], entry.get("name")) for entry in spec["clusterResourceWhitelist"]] == [
        ("Namespace", "shop"), ("CustomResourceDefinition", None)]
    comments = result.stdout.replace("\n# ", " ")
    for words in ("delete hooks", "may be denied: Pod shop/gone.", "not read: remote.",
                  "not found: Service shop/unsynced, DaemonSet shop/refused."):
        assert words in comments and words in result.stderr
    projectgate("lint", "--strict", "-p", "-", stdin=result.stdout, check=True)
    projectgate("audit", "--kubeconfig", cluster.kubeconfig, "--project", "shop", "-p", "-", stdin=result.stdout, check=True)


@pytest.mark.parametrize("project, words", [("idle", "nothing to learn from"), ("shopp", 'no AppProject named "shopp"')])
def test_a_project_without_objects_gets_no_policy(suggest, project, words):
    result = suggest("--project", project)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_a_cluster_that_is_partly_listed_gives_a_policy_only_on_request(suggest, cluster):
    cluster.api.apply(ref("rbac.authorization.k8s.io/v1", "ClusterRole", "narrow", rules=[{
        "apiGroups": ["*"], "verbs": ["get", "list"],
        "resources": ["configmaps", "deployments", "applications", "appprojects", "projectpolicies"]}]))
    kubeconfig = cluster.service_account("default", "narrow", "narrow")
    eventually(lambda: "--skip-kind" in suggest("--project", "other", kubeconfig=kubeconfig).stderr, "the role to be in force")
    refused = suggest("--project", "other", kubeconfig=kubeconfig)
    assert (refused.returncode, refused.stdout) == (2, "")

    all_but_deployments = [f"--skip-kind={glob}" for glob in ("[^D]*", "D[^e]*", "De[^p]*")]
    result = suggest("--project", "other", *all_but_deployments, kubeconfig=kubeconfig)
    assert yaml.safe_load(result.stdout)["spec"]["params"]["registries"] == ["other.example/a"]
    assert "# These kinds were skipped: [^D]*" in result.stdout
