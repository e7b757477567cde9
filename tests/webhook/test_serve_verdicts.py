import json
import shutil
import sys

import pytest

from harness import ROOT
from harness.api import ref
from harness.binary import BINARY, admission_review
from harness.programs import require_programs, run
from harness.tenants import config_map_review, replace_file, tenant, tracked

RULE = '.data.level == "info"'
UNTRACKED = ref("v1", "ConfigMap", "stray", "team-a")


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    orphan = tenant("orphan")[1]
    orphan["spec"]["project"] = "chosen-by-a-tenant"
    uncovered = tenant("uncovered")[:2]
    return replace_file(tmp_path_factory.mktemp("policies") / "all.json", [
        *tenant("team-a", RULE), *tenant("warned", RULE, mode="warn"), *tenant("audited", RULE, mode="audit"),
        *uncovered, orphan])


@pytest.fixture(scope="module")
def webhook(module_serve, policies):
    return module_serve("-p", policies)


def log_lines(webhook, review):
    return [line for line in map(json.loads, webhook.logs().splitlines()) if line.get("uid") == review["request"]["uid"]]


def test_an_allowed_write_gets_a_bare_answer_and_no_log_line(webhook):
    review = config_map_review("team-a", level="info")
    assert webhook.post(review).json == {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
                                         "response": {"uid": review["request"]["uid"], "allowed": True}}
    assert log_lines(webhook, review) == []


def test_a_denial_is_a_403_that_names_project_policy_and_rule(webhook):
    review = config_map_review("team-a", level="debug")
    response = webhook.review(review)
    assert (response["allowed"], response["status"]["code"]) == (False, 403)
    assert "ProjectPolicy/team-a" in response["status"]["message"] and "rule-0" in response["status"]["message"]
    [line] = log_lines(webhook, review)
    assert line.items() >= {"msg": "denied", "project": "team-a", "app": "team-a", "kind": "ConfigMap",
                            "namespace": "team-a", "name": "settings", "operation": "CREATE"}.items()


@pytest.mark.parametrize("project, warnings", [("warned", 1), ("audited", 0)])
def test_warn_and_audit_modes_allow_and_log(webhook, project, warnings):
    review = config_map_review(project, level="debug")
    response = webhook.review(review)
    assert response["allowed"] and len(response.get("warnings", [])) == warnings
    [line] = log_lines(webhook, review)
    assert line["msg"] == project and "rule-0" in line["findings"]


def test_other_users_pass(webhook):
    assert webhook.review(admission_review(UNTRACKED, user="an-administrator"))["allowed"]


def test_a_users_text_stays_text(webhook):
    name = 'a"\\\n\x1b[2J}é'
    review = admission_review(tracked(ref("v1", "ConfigMap", name, "warned"), "warned"), uid=name)
    assert webhook.review(review)["uid"] == name
    assert [line["name"] for line in log_lines(webhook, review)] == [name]


def test_a_name_that_only_the_object_has_is_used(webhook):
    review = config_map_review("team-a", level="info")
    del review["request"]["name"]
    assert webhook.review(review)["allowed"]


def test_metrics_count_what_happened(serve, policies):
    webhook = serve("-p", policies)
    for project, level in [("team-a", "info"), ("team-a", "info"), ("team-a", "debug"), ("warned", "debug"),
                           ("orphan", "info")]:
        webhook.review(config_map_review(project, level=level))
    webhook.review(admission_review(UNTRACKED))
    webhook.review(admission_review(UNTRACKED, user="an-administrator"))
    webhook.post("{")

    def value(name, **labels):
        return webhook.metric("projectgate_" + name, **labels)

    results = {"allowed": 2, "denied": 3, "warned": 1, "exempt": 1, "invalid": 1}
    assert {result: value("admission_requests_total", result=result) for result in results} == results
    assert value("admission_duration_seconds_count") == 7
    rule = {"project": "team-a", "policy": "ProjectPolicy/team-a", "rule": "rule-0", "mode": "enforce"}
    assert [value("rule_results_total", outcome=outcome, **rule) for outcome in ("pass", "fail")] == [2, 1]
    assert value("attributions_total", result="unattributed") == 1
    assert [value("policies", kind=kind, state="ok") for kind in ("AppProject", "ProjectPolicy")] == [4, 3]
    assert value("certificate_expiry_timestamp_seconds") > value("watch_last_sync_timestamp_seconds") > 0
    assert "chosen-by-a-tenant" not in webhook.ops("/metrics").text


def test_prometheus_accepts_the_metrics(webhook):
    require_programs("promtool")
    webhook.review(config_map_review("team-a", level="debug"))
    run("promtool", "check", "metrics", stdin=webhook.ops("/metrics").text)


@pytest.mark.parametrize("flags, review, allowed, warns", [
    ([], admission_review(UNTRACKED), False, False),
    (["--unattributed", "warn"], admission_review(UNTRACKED), True, True),
    (["--unattributed", "allow"], admission_review(UNTRACKED), True, False),
    (["--own-namespace", "team-a"], admission_review(UNTRACKED), True, False),
    (["--controller-user", "robot-*"], admission_review(UNTRACKED, user="robot-1"), False, False),
    (["--server-user", "robot-*"], admission_review(UNTRACKED, user="robot-1"), False, False),
    (["--warn-only"], config_map_review("team-a"), True, True),
    ([], config_map_review("uncovered"), True, False),
    (["--require-policy"], config_map_review("uncovered"), False, False),
])
def test_flags_reach_the_gate(serve, policies, flags, review, allowed, warns):
    response = serve("-p", policies, *flags).review(review)
    assert (response["allowed"], "warnings" in response) == (allowed, warns)


@pytest.mark.parametrize("flags, cause", [
    (["--listen", "8443"], "HOST:PORT"),
    (["--listen", "127.0.0.1:70000"], "65535"),
    (["--listen", "127.0.0.1:0", "--tls-cert", "tls.crt"], "--tls-key"),
    (["--listen", "127.0.0.1:0", "--tls-cert", "none.crt", "--tls-key", "none.key"], "none.crt"),
    (["--listen", "127.0.0.1:0", "--workers", "0"], "--workers"),
])
def test_bad_flags_are_refused(projectgate, policies, flags, cause):
    result = projectgate("serve", "-p", policies, "--ops-listen", "127.0.0.1:0", *flags)
    assert result.returncode == 2 and cause in result.stderr


def test_a_port_in_use_is_refused(projectgate, policies, webhook):
    result = projectgate("serve", "-p", policies, "--listen", f"127.0.0.1:{webhook.port}", "--ops-listen", "127.0.0.1:0")
    assert result.returncode == 2 and f"127.0.0.1:{webhook.port}: Address already in use" in result.stderr


def test_make_run_fails_on_an_unexpected_verdict_only(tmp_path):
    examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    command = [sys.executable, ROOT / "scripts/run_examples.py", BINARY, examples]
    assert "The platform team owns the pre-installed CRDs." in run(*command).stdout
    shutil.copy(examples / "protect-crds/allowed.yaml", examples / "protect-crds/denied.yaml")
    result = run(*command, check=False)
    assert result.returncode == 1 and "(expected denied)" in result.stdout
