"""Which script `health` and `action` find, and how they read its result."""

import json

import pytest
import yaml
from lua_scripts import WIDGET, actions, argocd_cm, write

DEPLOYMENT = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"template": {}}}
HEALTH = "resource.customizations.health.example.com_Widget"


@pytest.fixture
def run(projectgate, tmp_path):
    def run_command(*command, data=None, files=None, obj=WIDGET):
        flags = ["--config", write(tmp_path / "cm.yaml", argocd_cm(data or {}))]
        for path, text in (files or {}).items():
            write(tmp_path / "scripts" / path, text)
        if files:
            flags += ["--customizations", tmp_path / "scripts"]
        return projectgate(*command, "--resource", "-", "-o", "json", *flags, stdin=yaml.safe_dump(obj))
    return run_command


def output(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def says(message):
    return f'return {{status = "Healthy", message = "{message}"}}'


@pytest.mark.parametrize("first", range(4))
def test_health_takes_exact_override_then_wildcard_then_built_in_then_wildcard_built_in(run, first):
    overrides = {"example.com/Widget": {"health.lua": says(0)}, "*.com/*": {"health.lua": says(1)}}
    files = [("example.com/Widget/health.lua", says(2)), ("_.com/_/health.lua", says(3))]
    data = {"resource.customizations": yaml.safe_dump(dict(list(overrides.items())[first:]))}
    assert output(run("health", data=data, files=dict(files[first // 3:])))["message"] == str(first)


def test_the_longest_wildcard_override_wins(run):
    block = {"*/*": {"health.lua": says("any")}, "example.com/*": {"health.lua": says("group")}}
    assert output(run("health", data={"resource.customizations": yaml.safe_dump(block)}))["message"] == "group"


def test_a_split_key_replaces_one_field_of_the_block(run):
    block = {"example.com/Widget": {"health.lua": says("block"), "health.lua.useOpenLibs": True}}
    data = {"resource.customizations": yaml.safe_dump(block),
            HEALTH: 'return {status = "Healthy", message = ("split"):upper()}'}
    assert output(run("health", data=data))["message"] == "SPLIT"


def test_health_scripts_get_libraries_by_use_open_libs_or_by_being_built_in(run):
    script = 'return {status = string.format("%s", "Degraded")}'
    assert "--lua-allow-openlib=string" in run("health", data={HEALTH: script}).stderr
    opened = {HEALTH: script, "resource.customizations.useOpenLibs.example.com_Widget": "true"}
    assert output(run("health", data=opened))["status"] == "Degraded"
    assert output(run("health", files={"example.com/Widget/health.lua": script}))["status"] == "Degraded"


@pytest.mark.parametrize("script, status, message", [
    *((f'return {{status = "{status}"}}', status, "")
      for status in ("Healthy", "Progressing", "Degraded", "Suspended", "Missing", "Unknown")),
    ('return {Status = "Healthy", MESSAGE = "up"}', "Healthy", "up"),
    ('return {status = "Fine", message = "up"}', "Unknown", "Lua returned an invalid health status"),
    ('return {message = "up"}', "Unknown", "Lua returned an invalid health status"),
    ("return nil", "", ""), ("return {}", "", ""), ("local unused", "", ""),
])
def test_health_results(run, script, status, message):
    assert output(run("health", data={HEALTH: script})) == {"status": status, "message": message}


def test_a_kind_without_a_health_script_has_an_empty_result(run):
    result = run("health", data={"resource.customizations.health.Pod": says("pod")})
    assert output(result) == {"status": "", "message": ""} and "has no health script" in result.stderr
    assert "PROJECTGATE_CUSTOMIZATIONS to https://github.com/argoproj/argo-cd#" in result.stderr


@pytest.mark.parametrize("data, files, message", [
    ({"resource.customizations.health.apps_Deployment": says("argocd-cm")}, {"apps/_/health.lua": says("folder")},
     "argocd-cm"),
    ({}, {"apps/_/health.lua": says("folder")}, "folder"),
    ({}, {"Pod/health.lua": says("pod")}, "Deployment is paused"),
    ({}, {}, "Deployment is paused"),
])
def test_a_built_in_check_answers_unless_a_script_does(run, data, files, message):
    paused = {**DEPLOYMENT, "spec": {"paused": True}}
    assert output(run("health", data=data, files=files, obj=paused))["message"] == message


@pytest.mark.parametrize("fields, cause", [
    ({"spec": {"paused": "false"}}, "spec.paused must be true or false"),
    ({"spec": {"replicas": "10"}, "status": {"updatedReplicas": "9"}}, "spec.replicas must be a whole number"),
    ({"status": {"conditions": [{}, {"status": True}]}}, "status.conditions[1].status must be a string"),
])
def test_a_built_in_check_names_a_field_of_the_wrong_type(run, fields, cause):
    result = run("health", obj={**DEPLOYMENT, **fields})
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize("data, cause", [
    ({HEALTH: 'return "Healthy"'}, "returned a string"),
    ({HEALTH: '\nerror("no")'}, f"cm.yaml[{HEALTH}]:2: no"),
    ({"resource.customizations.helth.Pod": ""}, '"helth"'),
    ({"resource.customizations.health.a_b_C": ""}, "<group>_<Kind>"),
    ({"resource.customizations.useOpenLibs.Pod": "sure"}, '"true" or "false"'),
    ({"resource.customizations": "[1]"}, "must be a map"),
])
def test_bad_scripts_and_settings_name_their_cause(run, data, cause):
    result = run("health", data=data)
    assert result.returncode == 2 and cause in result.stderr


OFFERS = '''return {restart = {disabled = true, displayName = "Mine", iconClass = "x", params = {{name = "n"}}},
                    bare = {}}'''


@pytest.mark.parametrize("merge, names", [(False, ["bare", "restart"]),
                                          (True, ["bare", "pause", "restart", "resume", "scale"])])
def test_discovery_merges_built_ins_on_request_and_the_first_definition_wins(run, merge, names):
    data = {"resource.customizations.actions.apps_Deployment": actions(OFFERS, merge)}
    offered = {action["name"]: action for action in output(run("action", "list", data=data, obj=DEPLOYMENT))["actions"]}
    assert list(offered) == names
    assert offered["restart"] == {"name": "restart", "disabled": True, "displayName": "Mine", "iconClass": "x",
                                  "params": [{"name": "n"}]}
    assert offered["bare"] == {"name": "bare", "disabled": False, "displayName": "", "iconClass": "", "params": []}


def test_an_action_in_the_block_replaces_the_built_in_one_and_warns_if_disabled(run):
    block = {"apps/Deployment": {"actions": actions(OFFERS, restart="obj.spec = {mine = true} return obj")}}
    result = run("action", "run", "restart", data={"resource.customizations": yaml.safe_dump(block)}, obj=DEPLOYMENT)
    assert output(result)["operations"][0]["resource"]["spec"] == {"mine": True}
    assert "restart is disabled" in result.stderr


def test_broken_actions_harm_their_own_kind_only(run):
    data = {"resource.customizations.actions.example.com_Widget": "definitions: 3"}
    assert "definitions must be a list" in run("action", "list", data=data).stderr
    assert len(output(run("action", "list", data=data, obj=DEPLOYMENT))["actions"]) == 4


def test_customizations_stand_in_for_the_built_ins(run):
    assert output(run("action", "list", files={"Pod/health.lua": ""}, obj=DEPLOYMENT)) == {"actions": []}


def test_an_unknown_action_lists_the_known_ones(run):
    result = run("action", "run", "../restart", obj=DEPLOYMENT)
    assert result.returncode == 2 and "it has pause, restart, resume, scale" in result.stderr


def test_a_missing_file_is_not_taken_for_a_live_object(projectgate):
    result = projectgate("health", "--resource", "manifests/absent.yaml")
    assert result.returncode == 2 and "manifests/absent.yaml" in result.stderr and "kubeconfig" not in result.stderr
