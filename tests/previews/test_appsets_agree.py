"""Generated Applications equal those of `argocd appset generate`."""

import copy
import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import ref, succeeded
from harness.argocd import SERVER, app_project
from harness.git import Repository
from harness.network import free_port
from harness.waiting import eventually
from previews.appsets import application_set, cluster_secret, expand, names_in, read_cases, set_of

CASES = read_cases("appset_cases.yaml")
FILES = {
    "apps/Web_Shop/app.yaml": "{}", "apps/api/deep/app.yaml": "{}", "apps/old/app.yaml": "{}", "apps/.hidden/a": "",
    "envs/dev/config.yaml": "{name: dev, size: 3, big: 12345678, small: 0.00001, on_call: yes, none: null,\n"
                            " zones: [a, b], owner: {name: Ada}}",
    "envs/prod/config.yaml": "{name: prod, owner: {name: Bo}}", "envs/prod/eu/config.yaml": "name: prod-eu",
    "lists/Two Teams.yaml": "[{name: one}, {name: two}]",
    "top.json": '{"name": "top", "charts": [{"chart": "a"}, {"chart": "b"}]}',
    "odd/empty.yaml": "", "odd/text.yaml": "words"}
CLUSTERS = [cluster_secret("Dev_1", "https://127.0.0.1:1/dev", {"env": "dev"}, {"owner": "Ada: é\n"}, project="fleet"),
            cluster_secret("prod-eu", "https://127.0.0.1:1/eu", {"env": "prod"}),
            cluster_secret("prod-us", "https://127.0.0.1:1/us", {"env": "prod", "region": "us"})]


def leaves(value, path):
    """By path, without the empty values that Argo CD's structs add and drop."""
    if isinstance(value, dict) and value and not path.endswith(".valuesObject"):
        return {at: leaf for key in value for at, leaf in leaves(value[key], f"{path}.{key}").items()}
    return {path: value} if value or path.endswith(".automated") else {}


def fields_of(applications):
    by_name = {app["metadata"]["name"]: {"metadata": app["metadata"], "spec": app["spec"]} for app in applications}
    return leaves(by_name, "")


def generate_by_api(argocd, appset):
    return argocd.request("POST", "/api/v1/applicationsets/generate", {"applicationSet": appset})


def generate(argocd, name, appset):
    """The command is slow to start, so it runs once for each generator and style. The rest go to the API it calls."""
    if not name.endswith((", tags", ", Go")):
        return generate_by_api(argocd, appset).json
    command = f"argocd appset generate -o json <(echo {shlex.quote(json.dumps(appset))})"
    printed = json.loads(argocd.shell(command).stdout)
    for app in printed:
        app["metadata"]["namespace"] = "argocd"  # which only the command leaves out
    return {"applications": printed}


@pytest.fixture(scope="module")
def fleet(cluster, argocd, tmp_path_factory):
    """A repository, a project and three clusters."""
    repository = Repository(tmp_path_factory.mktemp("fleet"))
    repository.commit(FILES)
    (repository.directory / "odd/link.yaml").symlink_to("../envs/prod/eu/config.yaml")
    repository.commit({})
    reader = {"name": "reader", "policies": ["p, proj:fleet:reader, applicationsets, get, fleet/*, allow"]}
    cluster.api.apply(app_project("fleet", roles=[reader]), *CLUSTERS)
    every_cluster = application_set([{"clusters": {}}])
    eventually(lambda: len(generate_by_api(argocd, every_cluster).json["applications"]) == 4, "the clusters")
    yield repository
    for secret in CLUSTERS:
        cluster.api.delete(secret)


@pytest.fixture(scope="module")
def answers(cluster, argocd, fleet):
    """Ours and Argo CD's, by case."""
    sets = {name: set_of(case) for name, case in read_cases("appset_cases.yaml", fleet.url).items()}
    with ThreadPoolExecutor(3) as pool:
        ours = pool.submit(expand, *({"set": made, "kubeconfig": str(cluster.kubeconfig)} for made in sets.values()))
        theirs = [pool.submit(generate, argocd, name, made) for name, made in sets.items()]
    return dict(zip(sets, zip(ours.result(), theirs)))


@pytest.mark.parametrize("name", [name for name in CASES if "makes" in CASES[name]])
def test_the_applications_are_those_of_argo_cd(answers, name):
    ours, theirs = answers[name]
    assert len(names_in(ours)) == CASES[name]["makes"]
    assert fields_of(ours["applications"]) == fields_of(theirs.result()["applications"])
    assert ours["warnings"] == []


@pytest.mark.parametrize("name", [name for name in CASES if "refused" in CASES[name]])
def test_what_argo_cd_refuses_is_refused(answers, name):
    ours, theirs = answers[name]
    assert theirs.result()["message"].startswith(("unable to generate Applications", "reflect.Value.SetMapIndex"))
    assert CASES[name]["refused"] in ours["error"]


def test_the_new_globbing_finds_the_files_that_argo_cd_finds(argocd, fleet):
    second = copy.copy(argocd)
    second.port, second.processes = free_port(), {}
    second.url = f"https://localhost:{second.port}"
    second.env = {**argocd.env, "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING": "true"}
    settings = ref("v1", "ConfigMap", "argocd-cmd-params-cm", "argocd",
                   data={"applicationsetcontroller.enable.new.git.file.globbing": "true"})
    # The repo server remembers a pattern's files whatever the globbing, so no other test may use these.
    patterns = {"envs/*/config.*": 2, "envs/**/config.*": 3, "**/top.*": 1, "envs/{dev,none}/*.yaml": 1, "/top.json": 1,
                "envs/**.yaml": 0, "envs/p**/config.yaml": 1}
    sets = [application_set([{"git": {"repoURL": fleet.url, "revision": "main", "files": [{"path": pattern}]}}],
                            "{{name}}") for pattern in patterns]
    second.start_component(SERVER)
    try:
        ours = expand(*({"set": made, "live": [settings]} for made in sets))
        second.wait_for_server()
        for made, answer, count in zip(sets, ours, patterns.values()):
            theirs = generate_by_api(second, made).json.get("applications", [])
            assert fields_of(answer["applications"]) == fields_of(theirs) and len(theirs) == count
    finally:
        second.processes[SERVER].kill()


def test_argo_cd_runs_the_other_generators_under_the_callers_rights(cluster, argocd, fleet):
    """The decision resource may be of any kind, so an ApplicationSet with that status stands in for one."""
    decision = ref("argoproj.io/v1alpha1", "ApplicationSet", "decision", "argocd", spec={})
    cluster.api.apply(decision, ref("v1", "ConfigMap", "decisions", "argocd", data={
        "apiVersion": "argoproj.io/v1alpha1", "kind": "applicationsets", "statusListKey": "decisions",
        "matchKey": "clusterName"}))
    cluster.api.patch(decision, {"status": {"decisions": [{"clusterName": "prod-eu"}]}}, "status")
    fleet.git("switch", "--quiet", "--create", "change")
    fleet.commit({"apps/new/app.yaml": "{}"})
    fleet.git("switch", "--quiet", "main")
    made = application_set([
        {"list": {"elements": [{"name": "listed", "path.basename": "here"}]}},
        {"matrix": {"generators": [
            {"clusterDecisionResource": {"configMapRef": "decisions", "name": "decision"}},
            {"git": {"repoURL": fleet.url, "revision": "main", "directories": [{"path": "apps/[an]*"}]}}]}},
    ], "{{name}}-{{path.basename}}")
    reader = eventually(lambda: succeeded(argocd.request("POST", "/api/v1/projects/fleet/roles/reader/token", {})))
    eventually(lambda: succeeded(argocd.request("GET", "/api/v1/applicationsets", token=reader["token"])))
    admin = {"url": argocd.url, "token": argocd.token}
    try:
        asked, stranger, refused, alone = expand(
            {"set": made, "argocd": admin, "revision": "change"}, {"set": made, "argocd": {**admin, "token": "none"}},
            {"set": made, "argocd": {**admin, **reader}}, {"set": made})
    finally:
        cluster.api.delete(decision)
    assert names_in(asked) == ["listed-here", "prod-eu-api", "prod-eu-new"]
    assert "does not accept the token" in stranger["error"]
    assert "may create this ApplicationSet" in refused["error"]
    assert alone["error"].startswith("spec.generators[1]: only Argo CD can run the clusterDecisionResource generator")
