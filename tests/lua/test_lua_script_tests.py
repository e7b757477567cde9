"""`projectgate test` on Argo CD's health_test.yaml and action_test.yaml."""

import pytest
from harness import ROOT
from lua_scripts import WIDGET, write

STAMP = 'obj.spec.at = require("os").date("!%Y-%m-%dT%XZ") obj.spec.size = 2 return obj'


def test_every_built_in_script_has_a_case_and_all_pass_strictly(projectgate):
    folder = ROOT / "lua/builtin"
    for script in folder.glob("*/*/actions/*/action.lua"):
        assert f"action: {script.parent.name}\n" in (script.parent.parent / "action_test.yaml").read_text()
    assert all(script.with_name("health_test.yaml").exists() for script in folder.rglob("health.lua"))
    result = projectgate("test", "--strict", folder)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("message, code", [("size 1", 0), ("size 2", 1)])
def test_a_health_case_runs_the_script_beside_it(projectgate, tmp_path, message, code):
    write(tmp_path / "health.lua", 'return {status = "Healthy", message = string.format("size %d", obj.spec.size)}')
    write(tmp_path / "widget.yaml", WIDGET)
    case = {"inputpath": "widget.yaml", "healthStatus": {"status": "Healthy", "message": message}}
    assert projectgate("test", write(tmp_path / "health_test.yaml", {"tests": [case]})).returncode == code


@pytest.fixture
def run(projectgate, tmp_path):
    def run_case(expected=None, *flags, script=STAMP, case=None, obj=WIDGET, **settings):
        write(tmp_path / "go/action.lua", script)
        write(tmp_path / "in.yaml", obj)
        write(tmp_path / "out.yaml", expected if isinstance(expected, list) else {**WIDGET, "spec": expected})
        cases = [{"action": "go", "inputPath": "in.yaml", "expectedOutputPath": "out.yaml", **(case or {})}]
        return projectgate("test", write(tmp_path / "action_test.yaml", {"actionTests": cases, **settings}), *flags)
    return run_case


@pytest.mark.parametrize("spec, flags, settings, failure", [
    ({"size": 2, "at": "any time"}, [], {}, None),
    ({"size": 3, "at": "any time"}, [], {}, "/spec/size: expected 3, got 2"),
    ({"size": 2, "at": "any time", "more": 1}, [], {}, "/spec/more: expected 1, got nothing"),
    ({"size": None}, [], {}, "/spec/size: expected nothing, got 2"),
    ({"size": 3}, ["--mask", "/spec/size"], {}, None),
    ({"size": 3}, [], {"mask": ["/*/size"]}, None),
    ({"at": "2001-02-03T00:00:00Z"}, ["--now", "2001-02-03T00:00:00Z"], {}, None),
    ({"at": "any time"}, [], {"now": "2001-02-03T00:00:00Z"}, 'got "2001-02-03T00:00:00Z"'),
    ({"at": "any time"}, [], {}, None),
    ({"at": "any time"}, [], {"exact": True}, "/spec/size: expected nothing, got 2"),
])
def test_an_action_case_compares_all_but_clock_and_masked_fields(run, spec, flags, settings, failure):
    result = run(spec, *flags, **settings)
    assert result.returncode == (1 if failure else 0), result.stdout + result.stderr
    assert (failure or "") in result.stdout


def test_what_would_fail_in_argo_cd_is_one_warning_and_fails_a_strict_run(run):
    script = "\nobj.spec.at = os.time() return obj"
    warning = 'action.lua:2: os.time fails in Argo CD, which has no global os; first write local os = require("os")'
    lenient, strict = run({"at": 1}, script=script), run({"at": 1}, "--strict", script=script)
    assert (lenient.returncode, lenient.stderr.count(warning)) == (0, 1)
    assert (strict.returncode, strict.stdout.count(warning)) == (1, 1)


@pytest.mark.parametrize("script, expected, code", [
    ('error("no", 0)', "no", 0), ('error("no")', "<string>:1: no", 0), ('error("no", 0)', "other", 1),
    ("return obj", "no", 1),
])
def test_an_expected_error_must_match(run, script, expected, code):
    assert run(script=script, case={"expectedErrorMessage": expected}).returncode == code


@pytest.mark.parametrize("script, failure", [
    ('return {{operation = "create", resource = obj}}', None),
    ("return obj", "expected a create, got a patch"),
    ("return {}", "expected one more output"),
    ('obj.kind = "Gadget" return {{operation = "create", resource = obj}}', "did not expect to create a Gadget"),
])
def test_the_outputs_must_be_the_expected_ones(run, script, failure):
    result = run([{"k8sOperation": "create", "unstructuredObj": WIDGET}], script=script)
    assert result.returncode == (1 if failure else 0) and (failure or "") in result.stdout


@pytest.mark.parametrize("script, exact, code", [
    ("return obj", False, 0), ("return obj", True, 1), ("obj.status.replicas = 3 return obj", False, 1),
])
def test_a_deployments_status_counts_if_the_action_changes_it(run, script, exact, code):
    deployment = {**WIDGET, "apiVersion": "apps/v1", "kind": "Deployment", "status": {"replicas": 1}}
    expected = [{"unstructuredObj": {**deployment, "status": {"replicas": 2}}}]
    assert run(expected, script=script, obj=deployment, exact=exact).returncode == code


def test_a_discovery_case_fails_without_its_script(run):
    result = run(discoveryTests=[{"inputPath": "in.yaml", "result": [{"name": "go"}]}], actionTests=[])
    assert result.returncode == 1 and "no action was discovered" in result.stdout


@pytest.mark.parametrize("result, exact, code", [
    ([{"name": "go"}], True, 0), ([{"name": "go", "disabled": True}], False, 1), ([], False, 1),
    ([{"name": "go"}, {"name": "stop"}], False, 0), ([{"name": "go"}, {"name": "stop"}], True, 1),
])
def test_a_discovery_case_compares_the_offers(run, tmp_path, result, exact, code):
    write(tmp_path / "discovery.lua", "return {go = {}}")
    cases = [{"inputPath": "in.yaml", "result": result}]
    assert run(discoveryTests=cases, actionTests=[], exact=exact).returncode == code


@pytest.mark.parametrize("settings, cause", [({"actionTests": []}, "no cases"), ({"now": "soon"}, "now must be"),
                                             ({"mask": ["spec.size"]}, "JSON pointer")])
def test_an_unusable_file_is_refused(run, settings, cause):
    result = run(**settings)
    assert result.returncode == 2 and cause in result.stderr
