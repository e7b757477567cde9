"""plugin-env on a real API server, under the RBAC that plugins/ ships."""

import base64
import json

import pytest
import yaml
from harness import ROOT
from harness.api import ref
from harness.chart import POLICY_CRD, project_policy
from harness.plugins import grant_sidecar, secret
from harness.programs import require_programs

MARKER = "m4rker-pa$word"
AWKWARD = MARKER + "\n two, lines \\ 'é' $HOME\n"


@pytest.fixture(scope="module")
def plugin_env(cluster, projectgate):
    cluster.api.apply(POLICY_CRD.read_text())
    cluster.api.namespaces("team-a", "team-b")
    labelled = secret("team-a", "build-repo", password=MARKER)
    labelled["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "repository"}
    token = {**secret("team-a", "build-token", token=MARKER), "type": "kubernetes.io/service-account-token"}
    token["metadata"]["annotations"] = {"kubernetes.io/service-account.name": "argocd-manager"}
    cluster.api.apply(
        token,
        project_policy("team-a", secrets=[{"namespace": "team-a", "name": "build-*"}, {"namespace": "argocd", "name": "*"},
                                          {"namespace": "team-b", "name": "*", "kind": "ConfigMap"}]),
        project_policy("misread", projects=["team-a"], secrets=[{"namespace": "*", "name": "*", "knd": "ConfigMap"}]),
        secret("team-a", "build-db", password=AWKWARD, PATH="/nowhere", USER="first"),
        secret("team-a", "build-more", USER="second", chain="secretKeyRef://team-b/theirs/password"),
        secret("team-a", "build-odd", nul=MARKER + "\0", large="x" * 140_000),
        secret("team-a", "other", password=MARKER), secret("team-b", "theirs", password=MARKER),
        secret("argocd", "argocd-secret", password=MARKER), labelled,
        ref("v1", "ConfigMap", "regions", "team-b", data={"region": "north"},
            binaryData={"zone": base64.b64encode(b"z1").decode()}))
    # The account may read all three, so that only the grants can refuse.
    kubeconfig = grant_sidecar(cluster, "team-a", "team-b", "argocd")

    def run(variables, *command, project="team-a", flags=(), cwd=None, **env):
        env = {"KUBECONFIG": kubeconfig, "ARGOCD_APP_PROJECT_NAME": project, "ARGOCD_APP_NAMESPACE": "team-a", **env,
               **{f"ARGOCD_ENV_{name}": value for name, value in variables.items()}}
        result = projectgate("plugin-env", *flags, "--", *(command or ["env", "-0"]), env=env, cwd=cwd)
        assert MARKER not in result.stderr
        return result
    return run


def plugin_variables(result):
    assert result.returncode == 0, result.stderr
    pairs = (variable.split("=", 1) for variable in result.stdout.split("\0") if variable.startswith("ARGOCD_ENV_"))
    return {name.removeprefix("ARGOCD_ENV_"): value for name, value in pairs}


DB = {"password": AWKWARD, "PATH": "/nowhere", "USER": "first"}


@pytest.mark.parametrize("given, expected", [
    ({"A": "secretKeyRef://build-db/password", "B": "plain"}, {"A": AWKWARD, "B": "plain"}),
    ({"A": "secretKeyRef://team-a/build-db/USER\n"}, {"A": "first"}),
    ({"ALL": "secretRef://build-db"}, DB),
    ({"ALL": "secretRef://build-db?prefix=DB_"}, {f"DB_{key}": value for key, value in DB.items()}),
    ({"USER": "mine", "ALL": "secretRef://build-db"}, {**DB, "USER": "mine"}),
    ({"Z": "secretRef://build-db", "A": "secretRef://build-more"},
     {**DB, "USER": "second", "chain": "secretKeyRef://team-b/theirs/password"}),
    ({"ALL": "configMapRef://team-b/regions", "A": "configMapKeyRef://team-b/regions/region"},
     {"region": "north", "zone": "z1", "A": "north"}),
    ({"A": "secretKeyRef://build-db/absent?optional", "B": "secretRef://build-absent?optional"}, {}),
])
def test_references_become_variables(plugin_env, given, expected):
    assert plugin_variables(plugin_env(given)) == expected


def test_a_key_cannot_set_the_path(plugin_env):
    variables = plugin_env({"ALL": "secretRef://build-db"}).stdout.split("\0")
    assert "ARGOCD_ENV_PATH=/nowhere" in variables and "PATH=/nowhere" not in variables


@pytest.mark.parametrize("value, says", [
    ("secretKeyRef://build-absent/password", "the Secret team-a/build-absent does not exist"),
    ("secretKeyRef://build-db/absent", "the Secret team-a/build-db has no key absent"),
    ("secretKeyRef://other/password", "the Secret team-a/other is not granted to the project team-a"),
    ("secretKeyRef://team-b/theirs/password?optional", "the Secret team-b/theirs is not granted"),
    ("secretRef://argocd/argocd-secret", "no plugin may read a Secret of that namespace"),
    ("secretRef://build-repo", "Argo CD's own credentials"),
    ("secretRef://build-token", "a ServiceAccount's token"),
    ("secretKeyRef://build-odd/nul", "holds a NUL byte"),
    ("secretKeyRef://build-odd/large", "128 KiB"),
    ("secretKeyRef://build-db", "malformed"),
    ("secretkeyref://../build-db/password", "malformed"),
    ("secretKeyRef://build-db/password?optinal", "write ?optional"),
])
def test_a_refusal_names_the_variable_and_the_cause_and_runs_nothing(plugin_env, value, says):
    result = plugin_env({"MY_VAR": value})
    assert (result.returncode, result.stdout) == (2, "")
    assert "plugin.env[MY_VAR]" in result.stderr and says in result.stderr


@pytest.mark.parametrize("project, says", [("team-b", "not granted"), (None, "ARGOCD_APP_PROJECT_NAME is not set")])
def test_grants_are_the_projects_own(plugin_env, project, says):
    result = plugin_env({"A": "secretKeyRef://build-db/password"}, project=project)
    assert result.returncode == 2 and says in result.stderr


def test_without_references_it_needs_no_cluster_and_passes_on_arguments_and_exit_code(projectgate):
    result = projectgate("plugin-env", "--", "sh", "-c", 'printf "<%s>" "$@"; exit 7', "sh", "--helm", "[a,b]", "{}", "", "--")
    assert (result.returncode, result.stdout) == (7, "<--helm><[a,b]><{}><><-->")


@pytest.fixture
def helm(plugin_env, tmp_path):
    require_programs("helm")
    chart = tmp_path / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: demo, version: 1.0.0}")
    (chart / "templates/all.yaml").write_text("values: {{ toJson .Values }}")
    (chart / "prod.yaml").write_text("tier: prod")
    (tmp_path / "outside.yaml").write_text("tier: outside")
    (chart / "link.yaml").symlink_to(tmp_path / "outside.yaml")
    return lambda parameters, *command: plugin_env({}, *(command or ["helm", "template", "."]), flags=["--helm"],
                                                   cwd=chart, ARGOCD_APP_PARAMETERS=json.dumps(parameters))


def test_helm_gets_values_exactly_and_not_in_its_arguments(helm):
    parameters = [{"name": "helm-value-files", "array": ["prod.yaml"]}, {"name": "helm-parameters", "map": {
        "db.password": "secretKeyRef://build-db/password", "replicas": "2", "note": "a,b=c",
        "unset": "secretKeyRef://build-db/absent?optional"}}]
    assert yaml.safe_load(helm(parameters).stdout)["values"] == {
        "db": {"password": AWKWARD}, "replicas": 2, "note": "a,b=c", "tier": "prod"}
    arguments = helm(parameters, "echo").stdout
    assert "db.password=" in arguments and MARKER not in arguments


@pytest.mark.parametrize("parameter, says", [
    ({"name": "helm-parameters", "map": {"a": "secretKeyRef://team-b/theirs/password"}}, "not granted"),
    ({"name": "helm-parameters", "map": {"a": "secretRef://build-db"}}, "must name one key"),
    ({"name": "helm-parameters", "map": {"a=../outside.yaml,b": "secretKeyRef://build-db/USER"}}, "hold = or a comma"),
    ({"name": "helm-value-files", "array": ["../outside.yaml"]}, "no such file in the Application's path"),
    ({"name": "helm-value-files", "array": ["link.yaml"]}, "no such file in the Application's path"),
    ({"name": "helm-parameter", "map": {"a": "b"}}, "takes only the map helm-parameters"),
])
def test_bad_helm_parameters_are_refused(helm, parameter, says):
    result = helm([parameter])
    assert (result.returncode, result.stdout) == (2, "") and says in result.stderr


def test_the_sidecar_patch_gives_a_valid_deployment(cluster):
    labels = {"app": "repo-server"}
    cluster.api.apply(ref("apps/v1", "Deployment", "argocd-repo-server", "argocd", spec={
        "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {
            "containers": [{"name": "argocd-repo-server", "image": "argocd"}],
            "volumes": [{"name": name, "emptyDir": {}} for name in ("var-files", "plugins")]}}}))
    patched = cluster.kubectl("-n", "argocd", "patch", "deployment", "argocd-repo-server", "-o", "json",
                              "--patch-file", ROOT / "plugins/sidecar-patch.yaml")
    containers = json.loads(patched.stdout)["spec"]["template"]["spec"]["containers"]
    assert {container["name"] for container in containers} == {"argocd-repo-server", "projectgate-helm"}
