"""Which of the files' documents load, command by command. A cluster reads those in Argo CD's namespace only."""

import json

import pytest
import yaml

from harness.api import ref
from harness.argocd import app_project
from harness.binary import admission_review
from harness.chart import project_policy
from harness.tenants import placed, replace_file
from harness.waiting import eventually
from probes import JUDGING, NEW, Answer, probe, shop, warns_of, web

# The namespaces of the AppProject and of the policy, and whether the policy loads.
PLACES = {
    "beside the AppProject": ("argocd", "argocd", True),
    "beside the AppProject elsewhere": ("gitops", "gitops", True),
    "in no namespace": ("gitops", "", True),
    "anywhere if nothing names Argo CD's": ("", "tenant-ns", True),
    "in a tenant's namespace": ("argocd", "tenant-ns", False),
    "in argocd when Argo CD is elsewhere": ("gitops", "argocd", False),
}
in_each_place = pytest.mark.parametrize("project_home, policy_home, loads", PLACES.values(), ids=PLACES)
# The same, given --argocd-namespace gitops, and the kind that is warned of.
FLAGGED_PLACES = {
    "in the flag's namespace": ("", "gitops", True, None),
    "outside the flag's namespace": ("", "argocd", False, "ProjectPolicy"),
    "beside an AppProject that is outside it": ("old-home", "old-home", True, "AppProject"),
    "in it while the AppProject is outside": ("old-home", "gitops", True, "AppProject"),
}
in_each_flagged_place = pytest.mark.parametrize("project_home, policy_home, loads, warned_of", FLAGGED_PLACES.values(),
                                                ids=FLAGGED_PLACES)


def assert_placed(answer, loads, warned_of, project_home, policy_home):
    assert answer.policies == ({"probe"} if loads else set()), answer
    if warned_of:
        assert warns_of(answer.warnings, warned_of, project_home if warned_of == "AppProject" else policy_home), answer
    else:
        assert "ProjectPolicy" not in answer.warnings and "AppProject" not in answer.warnings, answer


@pytest.mark.parametrize("command", JUDGING)
@in_each_place
def test_a_misplaced_policy_is_left_out_with_a_warning(ask, command, project_home, policy_home, loads):
    answer = ask(command, [shop(project_home), probe(policy_home), web(project_home)])
    assert_placed(answer, loads, None if loads else "ProjectPolicy", project_home, policy_home)


@pytest.mark.parametrize("command", [each for each in JUDGING if each != "test"])
@in_each_flagged_place
def test_the_namespace_flag_says_what_is_misplaced(ask, command, project_home, policy_home, loads, warned_of):
    answer = ask(command, [shop(project_home), probe(policy_home), web("gitops")], "--argocd-namespace", "gitops")
    assert_placed(answer, loads, warned_of, project_home, policy_home)


@in_each_flagged_place
def test_serve_leaves_a_misplaced_policy_out_and_logs_it(serve, tmp_path, project_home, policy_home, loads, warned_of):
    policies = replace_file(tmp_path / "all.json", [shop(project_home), probe(policy_home), web("gitops")])
    webhook = serve("-p", policies, "--argocd-namespace", "gitops")
    log = webhook.logs()
    response = webhook.review(admission_review(NEW, user="system:serviceaccount:gitops:argocd-application-controller"))
    assert response["allowed"] != loads
    assert_placed(Answer(json.dumps(response), log), loads, warned_of, project_home, policy_home)


def test_serve_does_not_take_argo_cds_namespace_from_the_files(serve, tmp_path):
    webhook = serve("-p", replace_file(tmp_path / "all.json", [shop("gitops"), probe("gitops"), web("argocd")]))
    assert warns_of(webhook.logs(), "AppProject", "gitops")
    assert not webhook.review(admission_review(NEW))["allowed"]
    assert webhook.review(admission_review(NEW, user="system:serviceaccount:gitops:argocd-application-controller"))["allowed"]


def test_serve_leaves_out_a_policy_that_a_reload_misplaces(serve, tmp_path):
    policies = replace_file(tmp_path / "all.json", [shop("argocd"), probe("argocd"), web("argocd")])
    webhook = serve("-p", policies)
    assert not webhook.review(admission_review(NEW))["allowed"]
    replace_file(policies, [shop("argocd"), probe("tenant-ns"), web("argocd")])
    eventually(lambda: warns_of(webhook.logs(), "ProjectPolicy", "tenant-ns"), "the warning", timeout=15)
    eventually(lambda: webhook.review(admission_review(NEW))["allowed"], "the reload")


@in_each_place
def test_export_keeps_a_misplaced_policy_and_warns_of_it(ask, project_home, policy_home, loads):
    answer = ask("export", [shop(project_home), probe(policy_home)])
    assert probe(policy_home) in yaml.safe_load_all(answer.output)
    assert answer.warnings == "" if loads else warns_of(answer.warnings, "ProjectPolicy", policy_home)


def misplaced_by_lint(answer):
    problems = [problem for problem in json.loads(answer.output)["problems"] if problem["code"] == "misplaced"]
    assert all(problem["severity"] == "warning" for problem in problems)
    return [problem["message"] for problem in problems]


@in_each_place
def test_lint_warns_of_a_misplaced_policy(ask, project_home, policy_home, loads):
    messages = misplaced_by_lint(ask("lint", [shop(project_home), probe(policy_home)], "-o", "json"))
    assert [policy_home in message for message in messages] == ([] if loads else [True])


@in_each_flagged_place
def test_lint_goes_by_the_namespace_flag(ask, project_home, policy_home, loads, warned_of):
    answer = ask("lint", [shop(project_home), probe(policy_home)], "-o", "json", "--argocd-namespace", "gitops")
    assert len(misplaced_by_lint(answer)) == sum(home not in ("", "gitops") for home in (project_home, policy_home))


@pytest.mark.parametrize("home, flags, code", [("argocd", ["--strict"], 0), ("tenant-ns", [], 0),
                                               ("tenant-ns", ["--strict"], 1)])
def test_a_misplaced_policy_fails_lint_only_if_that_is_strict(projectgate, tmp_path, home, flags, code):
    narrow = app_project("shop", destinations=[{"server": "*", "namespace": "shop"}], clusterResourceWhitelist=[])
    policies = replace_file(tmp_path / "all.json", [narrow, placed(project_policy("shop", adoption="deny"), home)])
    assert projectgate("lint", "-p", policies, *flags).returncode == code


@pytest.mark.parametrize("command", ["check", "explain", "action run", "diff", "test"])
@pytest.mark.parametrize("home, loads", [("gitops", True), ("", True), ("tenant-ns", False)])
def test_a_misplaced_argocd_cm_is_left_out_with_a_warning(ask, command, home, loads):
    everyone = {"projectName": "global", "labelSelector": {"matchExpressions": [{"key": "none", "operator": "DoesNotExist"}]}}
    documents = [shop("gitops"), web("gitops"),
                 placed(app_project("global", namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}]), "gitops"),
                 ref("v1", "ConfigMap", "argocd-cm", home, data={"globalProjects": yaml.safe_dump([everyone])})]
    answer = ask(command, documents, *([] if command in ("diff", "test") else ["--project", "shop"]))
    assert ("namespaceResourceBlacklist" in answer.output) == loads, answer
    assert ("tenant-ns" in answer.warnings) != loads, answer


@pytest.mark.parametrize("command", JUDGING)
def test_a_misplaced_policy_does_not_clash_with_its_namesake(ask, command):
    assert ask(command, [shop("argocd"), probe("argocd"), probe("tenant-ns"), web("argocd")]).policies == {"probe"}
