"""`applications` rules on /validate-policy, and the trace that exceptions and existing violations leave."""

import json

import pytest

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import ARGOCD_SERVER, CONTROLLER, admission_review
from harness.tenants import replace_file, tenant, tracked
from harness.waiting import eventually

STAYS = {"name": "stays", "jq": ".spec.project == $project", "message": "It must stay in its project."}
OWNED = {"name": "owned", "jq": ".metadata.labels.owner != null", "message": "It needs an owner."}
PINNED = {"name": "pinned", "message": "It must deploy its own folder.",
          "jq": '.operation.sync.manifests == null and all(.spec.source, .operation.sync.source // empty; .path == "own")'}
EXCEPTION = {"rule": "rule-0", "name": "old-*", "reason": "Moves in March", "expires": "2200-01-01T00:00:00Z"}
DOCUMENTS = [
    app_project("default"), *tenant("strict", applications=[STAYS, OWNED]),
    *tenant("trial", applications=[OWNED], mode="warn"), *tenant("quiet", applications=[OWNED], mode="audit"),
    *tenant("pinned", applications=[PINNED], existingViolations="allow"),
    *tenant("legacy", '.data.value == "good"', applications=[OWNED], existingViolations="allow",
            exceptions=[EXCEPTION, {"rule": "owned", "name": "old-*", "reason": "Nobody is left"}])]
SYNC = {"operation": {"sync": {"prune": True}}}
GOING = {"deletionTimestamp": "2026-01-01T00:00:00Z"}


def app(project="strict", spec=None, **metadata):
    obj = application("web", project, namespace="web", **(spec or {}))
    obj["metadata"] |= metadata
    return obj


def owned(project="strict", spec=None):
    return app(project, spec, labels={"owner": "a"})


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    return replace_file(tmp_path_factory.mktemp("policies") / "policies.json", DOCUMENTS)


@pytest.fixture(scope="module")
def webhook(module_serve, policies):
    return module_serve("-p", policies)


def ask(webhook, new, old=None, user="admin"):
    return webhook.review(admission_review(new, old, user), "/validate-policy")


def line_about(webhook, response, msg):
    def lines():
        return [json.loads(line) for line in webhook.logs().splitlines() if response["uid"] in line]
    [line] = eventually(lambda: [line for line in lines() if line["msg"] == msg], msg)
    return line


@pytest.mark.parametrize("new, old, rule", [
    pytest.param(app(), None, "owned", id="create"),
    pytest.param(app(), owned(), "owned", id="label removed"),
    pytest.param(app(annotations={"a": "b"}), app(), "owned", id="annotation"),
    pytest.param(app(spec={"revisionHistoryLimit": 1}), app(), "owned", id="spec"),
    pytest.param(app() | SYNC, app(), "owned", id="sync"),
    pytest.param(owned("default"), owned(), "stays", id="move out"),
    pytest.param(owned(""), owned(), "stays", id="move to no project"),
    pytest.param(app(), app("default"), "owned", id="move in"),
    pytest.param(app("default", **GOING), app(**GOING), "stays", id="move while being deleted"),
])
def test_a_write_that_breaks_a_rule_is_refused_whoever_makes_it(webhook, new, old, rule):
    for user in ("admin", CONTROLLER, ARGOCD_SERVER):
        response = ask(webhook, new, old, user)
        assert not response["allowed"] and f"ProjectPolicy/strict, rule {rule}" in response["status"]["message"]


@pytest.mark.parametrize("new, old", [
    pytest.param(owned(), app(), id="repair"),
    pytest.param(app("default"), None, id="project without rules"),
    pytest.param(app("nonesuch"), None, id="unknown project"),
    pytest.param(app() | {"status": {"health": {"status": "Healthy"}}}, app(), id="status"),
    pytest.param(app(annotations={"argocd.argoproj.io/refresh": "hard"}), app(), id="refresh"),
    pytest.param(app() | {"operation": {"sync": {"prune": True, "syncStrategy": {"hook": {}}}},
                          "status": {"operationState": {"phase": "Terminating"}}}, app() | SYNC, id="terminate"),
    pytest.param(app(annotations={"argocd.argoproj.io/deletion-approved": "2026-01-01T00:00:00Z"}), app(), id="approval"),
    pytest.param(app(), app() | SYNC, id="end of a sync"),
    pytest.param(app(finalizers=["resources-finalizer.argocd.argoproj.io"]), app(), id="finalizer"),
    pytest.param(None, app(), id="delete"),
])
def test_what_no_rule_may_stop(webhook, new, old):
    response = ask(webhook, new, old)
    assert response["allowed"] and "warnings" not in response


def syncing(path, sync=None, phase=None, resumed=None):
    state = {"status": {"operationState": {"phase": phase, "operation": {"sync": resumed or {}}}}} if phase else {}
    return app("pinned", {"source": {"path": path}}) | ({} if sync is None else {"operation": {"sync": sync}}) | state


LOCAL = {"manifests": ["{}"]}


@pytest.mark.parametrize("new, old", [
    pytest.param(syncing("own", {}, "Running", LOCAL), syncing("own"), id="with a harmless operation"),
    pytest.param(syncing("own", {}, "Running", LOCAL) | {"operation": {}}, syncing("own"), id="with an empty one"),
    pytest.param(syncing("own", {}, "Running", LOCAL), syncing("own", None, "Running", LOCAL), id="before the operation"),
    pytest.param(syncing("own", {}, "Odd", LOCAL), syncing("own", {}, "Running"), id="into a running sync"),
    pytest.param(syncing("own", {}, "Running", LOCAL), syncing("own", {}, "Failed", LOCAL), id="revived"),
    pytest.param(syncing("own", {}, "Running", LOCAL), None, id="at creation"),
    pytest.param(syncing("own", LOCAL, "Terminating"), syncing("own", {}, "Running"), id="swapped while terminating"),
])
def test_a_forged_status_takes_no_operation_past_the_rules(webhook, new, old):
    assert PINNED["message"] in ask(webhook, new, old)["status"]["message"]


def test_the_controller_can_always_write_its_status(webhook):
    assert ask(webhook, syncing("own", {}, "Running", LOCAL), syncing("own", {}), CONTROLLER)["allowed"]


@pytest.mark.parametrize("sync, allowed", [
    ({"prune": True, "source": {"path": "old", "repoURL": ""}}, True), ({"source": {"path": "new"}}, False), (LOCAL, False)])
def test_an_old_violator_of_a_rule_on_sources_can_sync_what_it_has(webhook, sync, allowed):
    assert ask(webhook, syncing("old", sync), syncing("old"))["allowed"] == allowed


def test_a_violation_is_not_existing_in_the_project_that_an_application_moves_to(webhook):
    child = {"annotations": {"argocd.argoproj.io/tracking-id": "legacy:argoproj.io/Application:argocd/web"}}
    assert not ask(webhook, app("legacy", **child), app("default", **child))["allowed"]


@pytest.mark.parametrize("project, msg, result", [
    ("strict", "denied", "denied"), ("trial", "warned", "warned"), ("quiet", "audited", "allowed")])
def test_each_mode_is_answered_logged_and_counted(webhook, project, msg, result):
    def counts():
        return [webhook.metric("projectgate_application_reviews_total", project=project, result=result),
                webhook.metric("projectgate_rule_results_total", project=project, rule="owned", outcome="fail")]
    before = counts()
    response = ask(webhook, app(project))
    assert (response["allowed"], "warnings" in response) == (result != "denied", result == "warned")
    line = line_about(webhook, response, msg)
    assert (line["project"], line["app"], line["user"]) == (project, "web", "admin") and "an owner" in line["findings"]
    assert counts() == [count + 1 for count in before]


def test_a_project_that_a_tenant_makes_up_is_no_label(webhook):
    ask(webhook, app("made-up"))
    assert "made-up" not in webhook.ops("/metrics").text


def test_warn_only_refuses_nothing(serve, policies):
    response = ask(serve("-p", policies, "--warn-only"), owned("default"), owned())
    assert response["allowed"] and STAYS["message"] in response["warnings"][0]


def test_nesting_takes_no_application_past_a_webhook_that_fails_open(webhook):
    values = {}
    for _ in range(250):
        values = {"a": values}
    deep = {"source": {"helm": {"valuesObject": values}}}
    assert "nested more than 200" in ask(webhook, owned("default", deep), owned())["status"]["message"]
    assert webhook.post(admission_review(app("default", deep)), "/validate-policy").status == 400


def settings(name, **data):
    return tracked(ref("v1", "ConfigMap", name, "legacy", data={"value": "bad", **data}), "legacy")


def test_an_exception_is_logged_with_its_reason_and_counted(webhook):
    response = webhook.review(admission_review(settings("old-1")))
    expected = {"name": "old-1", "project": "legacy", "app": "legacy", "policy": "ProjectPolicy/legacy",
                "rule": "rule-0", "reason": EXCEPTION["reason"], "expires": EXCEPTION["expires"]}
    assert response["allowed"] and expected.items() <= line_about(webhook, response, "excepted").items()
    assert not webhook.review(admission_review(settings("new-1")))["allowed"]
    assert line_about(webhook, ask(webhook, app("legacy", name="old-web")), "excepted")["reason"] == "Nobody is left"
    for rule in ("rule-0", "owned"):
        assert webhook.metric("projectgate_exceptions_total", policy="ProjectPolicy/legacy", rule=rule) == 1


def test_an_existing_violation_is_told_from_other_warnings(webhook):
    before = webhook.metric("projectgate_existing_violations_total")
    for response in (webhook.review(admission_review(settings("kept", more="1"), settings("kept"))),
                     ask(webhook, app("legacy") | SYNC, app("legacy"))):
        assert response["allowed"] and line_about(webhook, response, "warned")["existing_violations"] == "1"
    assert line_about(webhook, ask(webhook, app("trial")), "warned")["existing_violations"] == "0"
    assert webhook.metric("projectgate_existing_violations_total") == before + 2
