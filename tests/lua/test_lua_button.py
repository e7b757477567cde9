"""`export --actions` and POST /mutate-action, without a cluster. tests/whole_syncs presses the real button."""

import base64
import copy
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import ARGOCD_SERVER, CONTROLLER, admission_review, is_sanitized
from harness.tenants import config_map_review, replace_file, tenant, tracked

MARK = "action.projectgate.dev/"
MANAGER = "system:serviceaccount:kube-system:argocd-manager"
KEY = "resource.customizations.actions.ConfigMap"
ODD_NAME = 'say "hi" ]] \\1\n--'
SCRIPTS = {
    "shout": "obj.data.value = string.upper(actionParams.text) return obj",
    ODD_NAME: "obj.data = actionParams return obj",
    "nothing": "return obj",
    "twice": """local function with(key)
                  return {operation = "patch", resource = {apiVersion = "v1", kind = "ConfigMap",
                          metadata = obj.metadata, data = {value = obj.data.value, [key] = "1"}}}
                end
                return {with("a"), with("b")}""",
    "remark": f'obj.metadata.annotations = {{["{MARK}name"] = "shout"}} return obj',
    "fail": 'local n = 1\nerror("no " .. actionParams.text)',
    "spin": "while true do end",
    "hoard": 'local kept = {} for i = 1, 1000 do kept[i] = string.rep("x", 4000000) .. i end',
    "round": "obj.data.value = tostring(math.floor(1.5)) return obj",
    "create": 'return {{operation = "patch", resource = obj}, {operation = "create", resource = obj}}',
    "status": "obj.status = {ready = true} return obj",
    "other": 'obj.metadata.name = "other" return obj',
    "steal": 'obj.metadata.annotations = {["argocd.argoproj.io/tracking-id"] = "other"} return obj',
    "relabel": 'obj.metadata.labels = {["app.kubernetes.io/instance"] = "other"} return obj',
}
LEAKS = {"leak": "error(obj.data.password)", "name": "obj.metadata.name = obj.data.password return obj",
         "operation": "return {{operation = obj.data.password, resource = obj}}"}
OWNERS = [{"manager": "argocd-controller", "operation": "Update"}]
OLD = ref("v1", "ConfigMap", "settings", "team-a", data={"value": "old"})
OLD["metadata"] |= {"uid": "uid-1", "resourceVersion": "7", "managedFields": OWNERS}


def definitions(scripts, **more):
    return yaml.safe_dump({"definitions": [{"name": name, "action.lua": text} for name, text in scripts.items()], **more})


def actions(data):
    return ref("v1", "ConfigMap", "projectgate-actions", "argocd", data=data)


ACTIONS = actions({KEY: definitions(SCRIPTS), "resource.customizations.actions.Secret": definitions(LEAKS),
                   "resource.customizations.actions.Service": "definitions: 5"})
LABEL_TRACKING = ref("v1", "ConfigMap", "argocd-cm", "argocd", data={"application.resourceTrackingMethod": "label"})


def marked(old, action, **params):
    obj = copy.deepcopy(old)
    meta = obj["metadata"]
    meta["labels"] = {MARK + "requested": "true"}
    meta["annotations"] = {MARK + "name": action, MARK + "object": "uid-1/7", MARK + "params": str(len(params))}
    for number, (name, value) in enumerate(params.items(), 1):
        meta["annotations"] |= {f"{MARK}param-{number}-name": name, f"{MARK}param-{number}-value": value}
    meta["managedFields"] = [*OWNERS, {"manager": "argocd-server", "operation": "Update"}]
    return obj


def patched(obj, response):
    assert response["allowed"] and response["patchType"] == "JSONPatch", response
    obj = copy.deepcopy(obj)
    for step in json.loads(base64.b64decode(response["patch"])):
        *parents, key = [part.replace("~1", "/").replace("~0", "~") for part in step["path"].split("/")[1:]]
        place = obj
        for part in parents:
            place = place[part]
        if step["op"] == "remove":
            del place[int(key) if isinstance(place, list) else key]
        else:
            place[key] = step["value"]
    return obj


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    path = tmp_path_factory.mktemp("actions") / "all.yaml"
    path.write_text(yaml.safe_dump_all([app_project("team-a"), ACTIONS, LABEL_TRACKING]))
    return path


@pytest.fixture(scope="module")
def webhook(module_serve, files):
    return module_serve("-p", files, "--lua-allow-openlib", "string")


@pytest.fixture
def mutate(webhook):
    return lambda obj, old=OLD, user=ARGOCD_SERVER, **request: webhook.review(
        admission_review(obj, old, user, **request), "/mutate-action")


@pytest.fixture
def export(projectgate):
    return lambda config_map: projectgate("export", "--actions", "-", stdin=yaml.safe_dump(config_map))


@pytest.mark.parametrize("action, data", [("shout", {"value": "NEW"}), ("nothing", OLD["data"]), ("remark", OLD["data"]),
                                          ("twice", {"value": "old", "a": "1", "b": "1"})])
def test_a_press_becomes_the_scripts_changes_and_leaves_no_mark(mutate, action, data):
    obj = marked(OLD, action, text="new")
    assert patched(obj, mutate(obj)) == OLD | {"data": data}


def test_the_exported_stub_passes_its_name_and_parameters_as_text(export, projectgate, mutate, tmp_path):
    stubs = export(actions({KEY: definitions(SCRIPTS)}))
    assert (stubs.returncode, stubs.stderr) == (0, "")
    (tmp_path / "stubs.yaml").write_text(stubs.stdout)
    params = {"a b/c": '"); error("x") --', "n": "007", "empty": "", "lines": "é\n]]"}
    flags = ["--config", tmp_path / "stubs.yaml", "--resource", "-", "-o", "json"]
    listed = projectgate("action", "list", *flags, stdin=json.dumps(OLD), check=True).stdout
    assert all(json.dumps(name) in listed for name in SCRIPTS)
    ran = projectgate("action", "run", ODD_NAME, *flags, *(f"--param={name}={value}" for name, value in params.items()),
                      stdin=json.dumps(OLD), check=True)
    obj = json.loads(ran.stdout)["operations"][0]["resource"]
    assert obj["data"] == OLD["data"]
    assert patched(obj, mutate(obj)) == OLD | {"data": params}


def test_the_script_sees_the_stored_object_and_other_webhooks_changes_stay(mutate):
    obj = marked(OLD, "twice")
    obj["data"]["injected"] = "1"
    assert patched(obj, mutate(obj))["data"] == {"value": "old", "a": "1", "b": "1", "injected": "1"}


def test_marks_sent_to_status_are_dropped_and_run_nothing(mutate):
    obj = marked(OLD, "shout", text="new")
    assert patched(obj, mutate(obj, subResource="status")) == OLD


def test_a_shared_account_can_press(mutate):
    obj = marked(OLD, "shout", text="new")
    assert patched(obj, mutate(obj, user=MANAGER))["data"] == {"value": "NEW"}


ANOTHER = OLD | {"metadata": OLD["metadata"] | {"uid": "uid-2"}}


@pytest.mark.parametrize("how", [
    {"user": CONTROLLER}, {"user": "someone"}, {"old": None}, {"old": marked(OLD, "shout", text="new")},
    {"user": MANAGER, "options": {"fieldManager": "argocd-controller"}}, {"user": MANAGER, "old": ANOTHER}])
def test_marks_that_no_stub_has_just_written_do_nothing(mutate, how):
    response = mutate(marked(OLD, "shout", text="new"), **how)
    assert response["allowed"] and "patch" not in response


@pytest.mark.parametrize("action, cause", [
    ("fail", f"[{KEY}][fail]:2: no private-text"), ("spin", "time limit of 1 s"), ("hoard", "memory limit of 128 MiB"),
    ("round", "math"), ("create", "would create an object"), ("status", "would change status"),
    ("other", "only its source object"), ("steal", "tracking id"), ("relabel", "app.kubernetes.io/instance"),
    ("nonesuch", 'has no action "nonesuch" for ConfigMap')])
def test_a_failure_refuses_that_write_alone(webhook, mutate, action, cause):
    if action == "hoard" and is_sanitized():
        pytest.skip("a sanitizer leaves no memory cap")
    failures = webhook.metric("projectgate_actions_total", result="failed")
    response = mutate(marked(OLD, action, text="private-text"))
    assert not response["allowed"] and cause in response["status"]["message"] and "patch" not in response
    assert webhook.metric("projectgate_actions_total", result="failed") == failures + 1
    assert mutate(marked(OLD, "nothing"))["allowed"] and "private-text" not in webhook.logs()


@pytest.mark.parametrize("action", LEAKS)
def test_no_message_holds_a_secrets_value(mutate, action):
    secret = OLD | {"kind": "Secret", "data": {"password": "aHVudGVyMg=="}}
    response = mutate(marked(secret, action), secret)
    assert not response["allowed"] and "aHVudGVyMg" not in json.dumps(response)


def test_broken_marks_and_broken_actions_are_refused_with_their_cause(mutate):
    obj = marked(OLD, "shout", text="new")
    assert "was replaced" in mutate(obj, ANOTHER)["status"]["message"]
    obj["metadata"]["annotations"][MARK + "params"] = "99999999999"
    assert f"{MARK}param-2-name is missing" in mutate(obj)["status"]["message"]
    service = OLD | {"kind": "Service"}
    assert "definitions must be a list" in mutate(marked(service, "any"), service)["status"]["message"]


def test_presses_at_the_same_time_each_get_their_own_result(mutate):
    def press(number):
        obj = marked(OLD, "shout", text=f"n{number}")
        return patched(obj, mutate(obj))["data"]["value"]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(press, range(32))) == [f"N{number}" for number in range(32)]


def test_the_queues_of_many_projects_leave_room_for_the_gate(serve, tmp_path):
    names = ["team-a", "team-b", "team-c"]
    policies = [ACTIONS, *(obj for name in names for obj in tenant(name))]
    webhook = serve("-p", replace_file(tmp_path / "all.json", policies), "--lua-allow-openlib", "string")
    is_full = threading.Event()

    def keep_pressing(name):
        old = tracked(OLD | {"metadata": OLD["metadata"] | {"namespace": name}}, name)
        review = admission_review(tracked(marked(old, "spin"), name), old, ARGOCD_SERVER)
        while not is_full.is_set():
            if "too many actions are waiting" in webhook.review(review, "/mutate-action")["status"]["message"]:
                is_full.set()

    # Each project's presses fit into its own queue.
    with ThreadPoolExecutor(135) as pool:
        try:
            for name in names * 45:
                pool.submit(keep_pressing, name)
            assert is_full.wait(60) and webhook.review(config_map_review("team-a"))["allowed"]
        finally:
            is_full.set()
            webhook.kill()


def test_without_the_flag_there_is_no_route_and_the_gate_refuses_the_marks(serve, files):
    webhook = serve("-p", files, "--unattributed", "allow")
    review = admission_review(marked(OLD, "shout", text="new"), OLD, ARGOCD_SERVER)
    assert webhook.post(review, "/mutate-action").status == 404
    assert "actions.enabled" in webhook.review(review)["status"]["message"]
    assert webhook.review(admission_review(marked(OLD, "shout", text="new"), OLD, CONTROLLER))["allowed"]
    app = application("web", "team-a")
    app["metadata"]["uid"] = "uid-1"
    review = admission_review(marked(app, "shout"), app, ARGOCD_SERVER)
    assert "actions.enabled" in webhook.review(review, "/validate-policy")["status"]["message"]


def test_export_keeps_discovery_and_reads_the_older_block(export):
    text = definitions({"shout": SCRIPTS["shout"]}, mergeBuiltinActions=True, **{"discovery.lua": "return {shout = {}}"})
    stubs = yaml.safe_load(export(actions({"resource.customizations": yaml.safe_dump({"apps/Deployment": {"actions": text}})})).stdout)
    assert stubs["metadata"] == {"name": "argocd-cm", "namespace": "argocd"}
    of_kind = yaml.safe_load(stubs["data"].pop("resource.customizations.actions.apps_Deployment"))
    assert not stubs["data"] and of_kind["mergeBuiltinActions"] and of_kind["discovery.lua"] == "return {shout = {}}"
    assert "string.upper" not in of_kind["definitions"][0]["action.lua"]


@pytest.mark.parametrize("config_map, code, cause", [
    (actions({KEY: definitions({"bad": "local a\nlocal = 1\n"})}), 2, "[bad]:2:"),
    (actions({KEY: definitions({"open": "if true then return obj"})}), 2, "[open]"),
    (actions({KEY: definitions({"empty": ""})}), 2, "needs an action.lua"),
    (actions({KEY: "discovery.lua: return {}"}), 2, "needs definitions"),
    (actions({"resource.customizations.actions.all": definitions(LEAKS)}), 2, "no wildcard"),
    (actions({}), 2, "there is no action"),
    (app_project("team-a"), 2, "no ConfigMap"),
    (actions({KEY: definitions(LEAKS, **{"discovery.lua": "-- string.len\nreturn {[obj.kind:lower()] = {}}"})}), 0,
     "[discovery.lua]:2: Argo CD runs discovery.lua itself"),
    (actions({KEY: definitions(LEAKS, **{"discovery.lua": 'local a = "a string. Or math"\nreturn math.max (1)'})}), 0,
     ":2: Argo CD runs discovery.lua itself, where `math.max` fails"),
    (actions({KEY: definitions(LEAKS), "resource.customizations.health.Pod": "return {}"}), 0, "move it to argocd-cm"),
    (actions({KEY: definitions(LEAKS)}) | {"metadata": {"name": "mine"}}, 0, "rename it")])
def test_export_names_what_would_not_work(export, config_map, code, cause):
    result = export(config_map)
    assert result.returncode == code and cause in result.stderr and bool(result.stdout) == (code == 0), result.stderr


def test_export_refuses_its_own_output(export):
    stubs = yaml.safe_load(export(actions({KEY: definitions(LEAKS)})).stdout)
    assert "is a stub already" in export(stubs).stderr
