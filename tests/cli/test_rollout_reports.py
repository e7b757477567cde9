"""What check and explain say of exceptions, existing violations, the choice of projects, and Applications."""

import json
from xml.etree import ElementTree

import pytest

from harness.argocd import application
from harness.check import CONFIG_MAP, findings_of, policy, project, requiring, results_of
from harness.tenants import placed, tracked

EXCEPTED = requiring("false", exceptions=[{"rule": "r0", "name": "old-*", "reason": "<moving>", "expires": "2200-01-01"}])
TRACE = "excepted until 2200-01-01T00:00:00Z: <moving> (project shop, ProjectPolicy/shop, rule r0)"


def named(*names):
    return [CONFIG_MAP | {"metadata": {"name": name, "namespace": "shop"}} for name in names]


@pytest.fixture
def explain(check, projectgate):
    def run(policies, manifests, *flags):
        return projectgate("explain", "-p", check.write("policy.yaml", policies), *flags, check.write("app.yaml", manifests),
                           cwd=check.folder)
    return run


def test_the_text_names_an_exception_once_however_many_objects_it_covers(check):
    run = check(EXCEPTED, named(*(f"old-{number}" for number in range(200))), output="text")
    trace, objects, total = run.stdout.splitlines()[200:]
    assert run.returncode == 0 and trace.startswith(f"{TRACE} policy.yaml:") and total == "200 allowed, 0 denied"
    assert objects == "  for ConfigMap shop/old-0, ConfigMap shop/old-1, ConfigMap shop/old-2 and 197 more"


def test_each_format_has_the_reason_of_an_exception(check, explain):
    manifests = named("old-a", "new")
    excepted, denied = results_of(check(EXCEPTED, manifests))
    assert [each["reason"] for each in excepted["exceptions"]] == ["<moving>"] and "exceptions" not in denied

    cases = ElementTree.fromstring(check(EXCEPTED, manifests, output="junit").stdout).iter("testcase")
    assert [case.findtext("system-out") for case in cases] == [TRACE, None]

    results = json.loads(check(EXCEPTED, manifests, output="sarif").stdout)["runs"][0]["results"]
    assert [(each["ruleId"], each["level"], each["suppressions"]) for each in results] == [
        ("ProjectPolicy/shop/r0", "none", [{"kind": "external", "status": "accepted", "justification": "<moving>"}]),
        ("ProjectPolicy/shop/r0", "error", [])]
    assert explain(EXCEPTED, manifests[0]).stdout.endswith(f"allowed\n  {TRACE}\n")


RATCHET = requiring('.data.colour != "red"', existingViolations="allow")


def test_an_existing_violation_shows_as_one(check, explain):
    flags = ("--old", check.write("old.yaml", tracked(CONFIG_MAP, "shop")))
    run = check(RATCHET, CONFIG_MAP, *flags, output="text")
    assert (run.returncode, run.stderr) == (0, "") and "warn: existing violation: " in run.stdout
    [result] = json.loads(check(RATCHET, CONFIG_MAP, *flags, output="sarif").stdout)["runs"][0]["results"]
    assert (result["level"], result["properties"]) == ("warning", {"existing": True})
    assert "      an existing violation: " in explain(RATCHET, CONFIG_MAP, *flags).stdout


@pytest.mark.parametrize("old_colour, noted", [("red", True), ("blue", False)])
def test_an_old_object_without_a_tracking_id_is_noted_if_that_is_all_it_lacks(check, old_colour, noted):
    run = check(RATCHET, CONFIG_MAP, "--old", check.write("old.yaml", CONFIG_MAP | {"data": {"colour": old_colour}}))
    assert findings_of(run) == ["r0 fail"]
    assert ("ConfigMap shop/tuning has no tracking id in --old" in run.stderr) == noted


@pytest.mark.parametrize("choice, field", [({"projects": ["sh*", "!shop"]}, "spec.projects"),
                                           ({"projectSelector": {"matchLabels": {"tier": "tin"}}}, "spec.projectSelector"),
                                           ({"projectSelector": {"matchLabels": {"tier": "gold"}}}, None),
                                           ({"projects": ["another"]}, None)])
def test_a_selector_or_exclusion_that_leaves_no_project_is_reported(check, choice, field):
    run = check([project("shop", {"labels": {"tier": "gold"}}), policy(), policy("chosen", **choice)])
    assert run.returncode == 0
    assert f"{field}: leaves none of the AppProjects" in run.stderr if field else run.stderr == ""


ON_APPLICATIONS = [project(), project("default"), policy(
    lookups=[{"name": "twins", "group": "argoproj.io", "kind": "Application", "key": ".spec.source.path"}],
    applications=[{"name": "stays", "jq": '.spec.project == "shop"'}, {"name": "own-path", "jq": "$lookups.twins == []"}],
    namespaceResourceWhitelist=[])]


def test_as_application_judges_each_by_its_own_projects(check, explain):
    def app(name, of, path=""):
        return placed(application(name, of, path=path or name), "")

    manifests = [app("good", "shop"), app("moved", "default"), app("free", "default"), app("twin", "shop", "free"),
                 app("stray", "gone"), CONFIG_MAP]
    flags = ("--as-application", "--old", check.write("old.yaml", app("moved", "shop")))
    run = check(ON_APPLICATIONS, manifests, *flags)
    assert [(each["namespace"], each["project"], [finding["rule"] for finding in each["findings"]])
            for each in results_of(run)] == [("argocd", "shop", []), ("argocd", "default", ["stays"]),
                                             ("argocd", "default", []), ("argocd", "shop", ["own-path"]), ("argocd", "gone", [])]
    for note in ["other kinds: ConfigMap", "no AppProject named gone", "see only these Applications"]:
        assert note in run.stderr
    explained = explain(ON_APPLICATIONS, manifests[1], *flags)
    assert explained.returncode == 1 and "judged as an Application of project shop" in explained.stdout


def test_as_application_needs_an_application(check):
    run = check(ON_APPLICATIONS, CONFIG_MAP, "--as-application")
    assert run.returncode == 2 and "holds no Application, only ConfigMap" in run.stderr
