"""What rules see around the objects of a preview, and the rules on the Application itself."""

import copy

import pytest

from harness.api import ref
from harness.argocd import app_project
from harness.chart import project_policy
from previews import DEPLOYMENT, app, config_map, edited, write

LARGE = copy.deepcopy(DEPLOYMENT)
LARGE["spec"]["replicas"] = 3
BUDGET = ref("policy/v1", "PodDisruptionBudget", "web", "team",
             spec={"maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}})
BUDGETS = {"use": ["disruption-budgets"]}
ELSEWHERE = {"destination": {"server": "https://prod.example.com", "namespace": "team"}}


def annotated(obj, key, value):
    return obj | {"metadata": obj["metadata"] | {"annotations": {f"argocd.argoproj.io/{key}": value}}}


def of_config_maps(jq, **spec):
    return {"require": [{"group": "", "kind": "ConfigMap", "validation": [{"name": "rule", "jq": jq}]}], **spec}


@pytest.fixture
def preview(diff, repository, tmp_path):
    """preview(policy, live objects, proposed objects, *flags). `both` changes each side's spec, `spec` the proposed."""
    def run(policy, before, after, *flags, inventory=None, both=None, spec=None, **options):
        repository.commit({"old/all.yaml": [config_map("kept"), *before], "new/all.yaml": [config_map("kept"), *after]})
        policies = write(tmp_path / "policy.yaml", app_project("team"), app_project("other"),
                         project_policy("all", projects=["*"], **policy))
        if inventory is not None:
            flags += ("--inventory", write(tmp_path / "inventory.yaml", *inventory))
        live = edited(app(repository.url, "old"), both)
        return diff(live, edited(live, spec, path="new"), "-p", policies, *flags, **options)
    return run


@pytest.mark.parametrize("before, after, inventory, allowed", [
    pytest.param([], [LARGE, BUDGET], [], True, id="the budget comes along"),
    pytest.param([], [LARGE], [BUDGET], True, id="it is in the cluster"),
    pytest.param([], [LARGE, annotated(BUDGET, "hook", "PreSync")], [], False, id="it is a hook"),
    pytest.param([DEPLOYMENT, BUDGET], [LARGE], [BUDGET], False, id="it is removed"),
    pytest.param([LARGE, annotated(BUDGET, "sync-options", "Prune=false")], [LARGE], [BUDGET], True, id="it is not pruned"),
    pytest.param([LARGE, BUDGET], [LARGE, annotated(BUDGET, "hook", "Skip")], [], True, id="it gains Skip, and stays"),
    pytest.param([LARGE], [LARGE, config_map("new")], [], False, id="an unchanged object failed before"),
])
def test_lookups_see_the_cluster_as_the_change_leaves_it(preview, before, after, inventory, allowed):
    result = preview(BUDGETS, before, after, inventory=inventory)
    assert result.report["allowed"] == allowed and "can see only" not in result.stderr


def test_a_change_that_makes_an_unchanged_object_fail_is_denied(preview):
    result = preview(BUDGETS, [LARGE, BUDGET], [LARGE], "--fail-on", "denial", inventory=[BUDGET], output="text")
    assert result.code == 1 and result.stdout.endswith("1 to remove; unchanged objects are denied\n")
    assert "\nsync Deployment team/web\n  denied: " in result.stdout and "Add a PodDisruptionBudget" in result.stdout


def test_the_report_says_what_lookups_could_not_see(preview):
    [warning] = preview(BUDGETS, [], [LARGE, BUDGET]).report["applications"][0]["warnings"]
    assert warning.startswith("$lookups.disruptionBudgets can see only this Application's manifests, since no cluster")


def test_unchanged_objects_are_judged_with_the_proposed_application(preview):
    result = preview(of_config_maps('$application.spec.source.path == "old"'), [], [])
    assert not result.report["allowed"] and [each["name"] for each in result.report["unchanged"]] == ["kept"]


@pytest.mark.parametrize("inventory, seen", [
    ([], '{"kubernetes.io/metadata.name": "team", stage: "test"}'),
    ([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "team", "labels": {"owner": "a", "stage": "old"}}}],
     '{"kubernetes.io/metadata.name": "team", stage: "test", owner: "a"}')])
def test_rules_see_the_namespace_that_the_sync_creates_or_labels(preview, inventory, seen):
    creates = {"syncPolicy": {"syncOptions": ["CreateNamespace=true"], "managedNamespaceMetadata": {"labels": {"stage": "test"}}}}
    policy = of_config_maps(f"$namespaceObject.metadata.labels == {seen}")
    assert preview(policy, [], [config_map("new")], inventory=inventory, both=creates).report["allowed"]


@pytest.mark.parametrize("flags, outcomes", [([], ["error"]), (["--known-cluster", "prod=https://prod.example.com"], ["fail"])])
def test_a_cluster_name_that_is_unknown_passes_no_rule(preview, flags, outcomes):
    result = preview(of_config_maps('$cluster.name != "prod"'), [], [config_map("new")], *flags, both=ELSEWHERE)
    assert [finding["outcome"] for finding in result.changes["add ConfigMap new"]["findings"]] == outcomes
    assert ("pass --known-cluster" in result.stderr) == (not flags)


@pytest.mark.parametrize("spec, hook, allowed", [({}, False, True), ({"project": "other"}, False, False),
                                                 (ELSEWHERE, False, False), ({}, True, False)])
def test_a_violation_is_an_existing_one_unless_the_object_is_made_anew_or_moves(preview, spec, hook, allowed):
    sides = [config_map("old", bad="yes", other=value) for value in "ab"]
    before, after = ([annotated(each, "hook", "Sync") if hook else each] for each in sides)
    change = preview(of_config_maps(".data.bad == null", existingViolations="allow"), before, after,
                     spec=spec).changes["modify ConfigMap old"]
    assert (change["allowed"], [finding.get("existing", False) for finding in change["findings"]]) == (allowed, [allowed])


@pytest.mark.parametrize("year, allowed", [(2023, True), (2025, False)])
def test_an_old_object_is_as_old_as_the_inventory_says(preview, year, allowed):
    def ingress(namespace, **metadata):
        made = ref("networking.k8s.io/v1", "Ingress", "web", namespace, spec={"rules": [{"host": "a.example.com"}]})
        return made | {"metadata": made["metadata"] | metadata}
    inventory = [ingress("team", creationTimestamp=f"{year}-01-01T00:00:00Z"),
                 ingress("other", creationTimestamp="2024-01-01T00:00:00Z")]
    result = preview({"use": ["unique-hosts"]}, [ingress("team")], [ingress("team", labels={"a": "b"})], inventory=inventory)
    assert result.report["allowed"] == allowed


PINNED = {"applications": [{"name": "path", "jq": '.spec.source.path == "old"', "message": "Stay <here>."}]}


def test_the_proposed_application_is_judged_itself(preview):
    result = preview(PINNED, [], [], "--fail-on", "denial")
    [itself] = result.report["applications"]
    assert (result.code, itself["allowed"], [finding["rule"] for finding in itself["findings"]]) == (1, False, ["path"])
    assert preview(PINNED, [], [], output="text").stdout == (
        "Application argocd/web\n  denied: ProjectPolicy/all, rule path: Stay <here>.\n\nNo changes; an Application is denied\n")
    assert "rule path: Stay &lt;here&gt;." in preview(PINNED, [], [], output="markdown").stdout


def test_used_exceptions_are_in_the_report(preview):
    exceptions = [{"rule": "path", "reason": "moving"}, {"rule": "rule", "reason": "legacy"}]
    report = preview(of_config_maps("false", **PINNED, exceptions=exceptions), [], [config_map("new")]).report
    assert report["allowed"]
    assert [each["exceptions"][0]["reason"] for each in report["applications"] + report["changes"]] == ["moving", "legacy"]


@pytest.mark.parametrize("flags, phrase", [(["--inventory", "none.yaml"], "--inventory needs -p"),
                                           (["--known-cluster", "prod"], "takes NAME=URL")])
def test_flags_that_cannot_apply_are_refused(diff, flags, phrase):
    live = app("file:///none", ".")
    diff(live, live, *flags).assert_fails(phrase)
