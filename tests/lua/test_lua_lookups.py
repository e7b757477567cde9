"""What lookups see while an action's outputs are judged."""

import json

import pytest
from harness.api import ref
from harness.argocd import app_project
from harness.chart import project_policy
from lua_scripts import action_arguments, write

SOURCE = ref("v1", "ConfigMap", "source", "team-a", data={"host": "mine"})
POLICY = project_policy(
    "team-a",
    lookups=[{"name": "rivals", "group": "", "kind": "ConfigMap", "key": ".data.host"},
             {"name": "all", "group": "", "kind": "ConfigMap"}],
    require=[{"group": "", "kind": "ConfigMap", "validation": [
        {"name": "unique", "jq": "$lookups.rivals == []"},
        {"name": "needs", "jq": ".data.needs as $name | $name == null or any($lookups.all[]; .metadata.name == $name)"}]}])
PRELUDE = """
local function create(name, data)
  return {operation = "create", resource = {apiVersion = "v1", kind = "ConfigMap", metadata = {name = name}, data = data}}
end
local patch = {operation = "patch", resource = obj}
obj.data.needs = "a"
"""


@pytest.mark.parametrize("outputs, rules", [
    pytest.param('create("a", {host = "mine"})', [["unique"]], id="the source is in the cluster"),
    pytest.param('create("a", {host = "x"}), create("b", {host = "x"})', [[], ["unique"]], id="earlier outputs count"),
    pytest.param('create("a"), patch', [[], []], id="a patch may rely on them"),
    pytest.param('patch, create("a")', [["needs"], []], id="later outputs do not count"),
    pytest.param('create("a"), create("b", {needs = "a"})', [[], ["needs"]], id="a create has a dry run before all writes"),
])
def test_lookups_see_what_admission_would_when_argocd_runs_the_action(projectgate, tmp_path, outputs, rules):
    run = projectgate(*action_arguments(tmp_path, PRELUDE + "return {%s}" % outputs, SOURCE), "-o", "json",
                      "-p", write(tmp_path / "policy.yaml", app_project("team-a"), POLICY))
    assert [[finding["rule"] for finding in each["findings"]] for each in json.loads(run.stdout)["operations"]] == rules
    assert "pass --inventory" in run.stderr
