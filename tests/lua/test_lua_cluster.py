"""Actions on a real API server, and the same scripts behind a real Argo CD."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.chart import POLICY_CRD
from harness.programs import run
from harness.waiting import eventually
from lua_scripts import actions, argocd_cm, write

PRELUDE = """
local function create(kind, name, fields)
  local owner = {apiVersion = obj.apiVersion, kind = obj.kind, name = obj.metadata.name, uid = obj.metadata.uid}
  fields.apiVersion, fields.kind = "v1", kind
  fields.metadata = {name = name, namespace = "team-a", ownerReferences = {owner}}
  return {operation = "create", resource = fields}
end
local function service(name)
  return create("Service", name, {spec = {type = "NodePort", ports = {{port = 80, nodePort = 30080}}}})
end
local patch = {operation = "patch", resource = obj}
obj.spec.minReadySeconds = 7
"""
SCRIPTS = {name: PRELUDE + script for name, script in {
    "mixed": 'return {patch, create("ConfigMap", "notes", {data = {forbidden = "yes"}})}',
    "invalid": 'return {patch, create("ConfigMap", "Not_Valid", {})}',
    "defaulted": "obj.spec.revisionHistoryLimit = nil return obj",
    "status": "obj.status = {collisionCount = 3} return obj",
    "clash": 'return {service("first"), service("second"), patch}',
}.items()}
SETTINGS = {"resource.customizations.actions.apps_Deployment": actions("return {mixed = {}}", True, **SCRIPTS),
            "resource.customizations.health.apps_Deployment":
                'return {status = "Degraded", message = obj.metadata.uid}'}
ARGOCD_OPTIONS = {"settings": SETTINGS}
POLICY = ref("projectgate.dev/v1alpha1", "ProjectPolicy", "team-a", "argocd", spec={"require": [
    {"group": "", "kind": "ConfigMap", "validation": [{"name": "no-forbidden", "jq": ".data.forbidden == null"}]},
    {"group": "apps", "kind": "Deployment",
     "validation": [{"name": "short-history", "jq": "(.spec.revisionHistoryLimit // 0) < 5"}]}]})
NOTES = ref("v1", "ConfigMap", "notes", "team-a")
POD = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "main", "image": "example.com/web:1"}]}}


def deployment(name):
    return ref("apps/v1", "Deployment", name, "team-a",
               spec={"revisionHistoryLimit": 2, "selector": {"matchLabels": {"app": "web"}}, "template": POD})


def tracked(obj):
    group = obj["apiVersion"].rpartition("/")[0]
    tracking_id = f"web:{group}/{obj['kind']}:team-a/{obj['metadata']['name']}"
    return {**obj, "metadata": {**obj["metadata"], "annotations": {"argocd.argoproj.io/tracking-id": tracking_id}}}


@pytest.fixture(scope="module")
def api(cluster):
    cluster.api.namespaces("team-a")
    cluster.api.apply(POLICY_CRD.read_text())
    cluster.api.apply(app_project("team-a"), app_project("lax"), POLICY, application("web", "team-a"),
                      argocd_cm(SETTINGS))
    return cluster.api


@pytest.fixture
def web(api):
    api.delete(deployment("web"))
    return api.apply(tracked(deployment("web")))


@pytest.fixture
def live(projectgate, cluster):
    def run_command(*arguments, target="deployment/web"):
        return projectgate(*arguments, target, "-n", "team-a", "--kubeconfig", cluster.kubeconfig, "-o", "json")
    return run_command


def broken_rules(result):
    assert result.returncode == 1, result.stderr
    return [[finding["rule"] for finding in one["findings"]] for one in json.loads(result.stdout)["operations"]]


def test_an_allowed_restart_is_written_only_with_apply(api, web, live):
    assert live("action", "run", "restart").returncode == 0
    assert api.get(web) == web
    result = live("action", "run", "restart", "--apply")
    assert result.returncode == 0 and json.loads(result.stdout)["operations"][0]["applied"]
    assert "kubectl.kubernetes.io/restartedAt" in api.get(web)["spec"]["template"]["metadata"]["annotations"]


@pytest.mark.parametrize("action, flags, rules", [
    ("mixed", [], [[], ["no-forbidden"]]),
    ("mixed", ["--project", "lax"], [[], ["no-forbidden"]]),
    ("invalid", [], [[], ["dry-run"]]),
    ("defaulted", [], [["short-history"]]),
])
def test_one_denied_output_means_that_nothing_is_written(api, web, live, action, flags, rules):
    assert broken_rules(live("action", "run", action, "--apply", *flags)) == rules
    assert api.get(web) == web and api.get(NOTES) is None


def test_the_rules_of_a_live_object_read_its_cluster(api, web, live, tmp_path):
    policy = ref("projectgate.dev/v1alpha1", "ProjectPolicy", "looking", "argocd", spec={"projects": ["team-a"], "require": [
        {"group": "apps", "kind": "Deployment", "validation": [{"name": "unseen", "jq": "$namespaceObject.metadata.uid == null"}]}]})
    files = write(tmp_path / "policy.yaml", app_project("team-a"), policy)
    assert broken_rules(result := live("action", "run", "restart", "-p", files)) == [["unseen"]]
    assert '"outcome": "fail"' in result.stdout and "--inventory" not in result.stderr
    assert "--inventory goes with" in live("action", "run", "restart", "-p", files, "--inventory", files).stderr


def test_status_goes_to_its_subresource(api, web, live):
    assert live("action", "run", "status", "--apply").returncode == 0
    stored = api.get(web)
    assert (stored["status"], stored["spec"]["minReadySeconds"]) == ({"collisionCount": 3}, 7)


def test_a_failure_after_the_dry_run_says_what_was_applied(api, web, live):
    result = live("action", "run", "clash", "--apply")
    assert result.returncode == 1
    assert [one["applied"] for one in json.loads(result.stdout)["operations"]] == [True, False, False]
    assert result.stderr.splitlines()[-3:] == ["  applied: create Service team-a/first",
                                               "  not applied: create Service team-a/second",
                                               "  not applied: patch Deployment team-a/web"]
    assert api.get(ref("v1", "Service", "first", "team-a")) and api.get(web) == web


def test_a_patch_does_not_overwrite_a_change_made_after_the_read(api, web, live, tmp_path):
    """The rules are read after the object, so a pipe holds the command between the two."""
    pipe = tmp_path / "rules.yaml"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(live, "action", "run", "scale", "--param", "replicas=5", "--apply", "-p", pipe)
        with open(eventually(lambda: os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "a reader"), "w") as rules:
            succeeded(api.patch(web, {"spec": {"replicas": 2}}))
            json.dump(app_project("team-a"), rules)
    assert broken_rules(running.result()) == [["dry-run"]]
    assert "changed after it was read" in running.result().stdout and api.get(web)["spec"]["replicas"] == 2


def test_an_object_of_no_application_needs_a_project(api, live):
    stray = api.apply(deployment("stray"))
    refused = live("action", "run", "pause", "--apply", target="deploy/stray")
    assert refused.returncode == 1 and "--project" in refused.stdout and api.get(stray) == stray
    assert live("action", "run", "pause", "--apply", "--project", "team-a", target="deploy/stray").returncode == 0
    assert api.get(stray)["spec"]["paused"]


def test_create_job_makes_a_job_that_the_cronjob_owns(api, live):
    pod = {"spec": {**POD["spec"], "restartPolicy": "Never", "volumes": [{"name": "scratch", "emptyDir": {}}]}}
    name = "n" * 52
    cronjob = api.apply(tracked(ref("batch/v1", "CronJob", name, "team-a",
                                    spec={"schedule": "0 6 * * *", "jobTemplate": {"spec": {"template": pod}}})))
    result = live("action", "run", "create-job", "--apply", target=f"cronjobs.batch/{name}")
    assert result.returncode == 0, result.stdout + result.stderr
    [job] = api.list(ref("batch/v1", "Job", namespace="team-a"))
    assert job["metadata"]["ownerReferences"][0]["uid"] == cronjob["metadata"]["uid"]
    # The Job has no tracking id, so its project is found through its owner.
    assert live("action", "run", "suspend", "--apply", target=f"job/{job['metadata']['name']}").returncode == 0
    assert api.get(ref("batch/v1", "Job", job["metadata"]["name"], "team-a"))["spec"]["suspend"]
    assert live("action", "run", "terminate", "--apply", target=f"job/{job['metadata']['name']}").returncode == 0
    [ended] = api.get(ref("batch/v1", "Job", job["metadata"]["name"], "team-a"))["status"]["conditions"]
    assert ended["type"] == "FailureTarget"


def test_health_and_discovery_use_the_scripts_of_the_cluster(web, live):
    assert json.loads(live("health", "--resource").stdout) == {"status": "Degraded", "message": web["metadata"]["uid"]}
    names = [action["name"] for action in json.loads(live("action", "list").stdout)["actions"]]
    assert names == ["mixed", "pause", "restart", "resume", "scale"]


def test_the_webhook_refuses_it_from_argo_cd_too(api, cluster, argocd, repository, serve, certificate, tmp_path):
    api.delete(deployment("web"))
    repository.commit({"web.yaml": deployment("web")})
    api.apply(application("web", "team-a", repository.url))
    assert argocd.sync("web")["phase"] == "Succeeded"
    rules = write(tmp_path / "rules.yaml", app_project("team-a"), POLICY, argocd.refresh("web"))
    webhook = serve("-p", rules, *certificate.flags)
    configuration = cluster.register_webhook(webhook.url + "/validate", certificate.cert)

    def run_action(name):
        return run("argocd", "app", "actions", "run", "web", name, "--kind", "Deployment", "--server",
                   f"127.0.0.1:{argocd.port}", "--plaintext", env={"HOME": tmp_path}, check=False)
    try:
        eventually(lambda: run_action("restart").returncode == 0, "an allowed action", 180, 1)
        refused = run_action("mixed")
    finally:
        api.delete(configuration)
    assert refused.returncode != 0 and "denied the request" in refused.stderr and "no-forbidden" in refused.stderr
    assert api.get(NOTES) is None
