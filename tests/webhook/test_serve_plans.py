"""/validate-sync with a slow, failing or overloaded argocd-server, and with plans at their limits."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import ARGOCD_SERVER, admission_review
from harness.certificate import make_certificate
from harness.chart import project_policy
from harness.network import fetch
from harness.stub_argocd_server import REVISION, Answer, StubArgoCDServer, live_answer, manifests_answer, sync_review
from harness.tenancy import annotated, config_map, crd
from harness.tenants import config_map_review, listed, replace_file, tenant, tracked
from harness.waiting import eventually

RULE = '.data.value != "bad"'
GOOD, BAD = manifests_answer([config_map("fine")]), manifests_answer([config_map("broken", "bad")])
APP = application("team-a", "team-a")
MIB = 1 << 20


def idle_app(name: str, project: str, *objects: dict, **spec) -> dict:
    status = {"sync": {"revision": REVISION}, "resources": list(map(listed, objects))}
    return application(name, project, **spec) | {"status": status}


def syncing_app(name: str, project: str, *objects: dict, options=(), **spec) -> dict:
    sync = {"revision": REVISION, "prune": True, "syncOptions": options}
    return idle_app(name, project, *objects, **spec) | {"operation": {"sync": sync}}


@pytest.fixture
def stub(certificate):
    with StubArgoCDServer(certificate) as running:
        running.manifests = {"team-a": GOOD, "team-b": GOOD}
        yield running


@pytest.fixture
def start(serve, stub, certificate, tmp_path):
    def started(*flags, documents=(), ca=certificate.cert):
        tenants = [idle_app(name, name) if each["kind"] == "Application" else each
                   for name in ("team-a", "team-b") for each in tenant(name, RULE)]
        policies = replace_file(tmp_path / "policies.json", [*tenants, *documents])
        return serve("-p", policies, "--argocd-server", stub.url, "--argocd-ca", ca,
                     "--argocd-token-file", replace_file(tmp_path / "token", "first\n"), *flags)
    return started


def ask(webhook, review, timeout="30s") -> tuple[dict, dict]:
    """The response, and its line in the log."""
    response = fetch(f"{webhook.url}/validate-sync?timeout={timeout}", "POST", review).json["response"]
    return response, json.loads(eventually(
        lambda: next((line for line in webhook.logs().splitlines() if review["request"]["uid"] in line), None)))


def faults(stub) -> dict[str, tuple[Answer, str, str]]:
    """Each with its cause, and a part of the message."""
    return {
        "revoked": (Answer(b"{}", 401), "unauthorized", "generate a new one"),
        "no right": (Answer(b"{}", 403), "unauthorized", "argocd-rbac-cm"),
        "another Argo CD": (Answer(b"{}", 404), "unreachable", "does not know this Application"),
        "render": (Answer(b'{"message": "bad value hunter2"}', 500), "render", "argocd app manifests"),
        "proxy": (Answer(b"Bad Gateway", 502), "unreachable", "status 502"),
        "redirect": (Answer(b"", 307, {"Location": f"{stub.url}/api/v1/applications/team-b/manifests"}), "unreachable", "307"),
        "login page": (Answer(b"<html></html>"), "unreachable", "not that of Argo CD's API"),
        "broken manifest": (Answer(b'{"manifests": ["{\\"data\\": hunter2"]}'), "render", "manifest 1"),
        "many objects": (manifests_answer([config_map("c")] * 5001), "size", "limit of 5000"),
        "large": (manifests_answer([config_map("c", "x" * 17 * MIB)]), "size", "limit of 16 MiB")}


@pytest.mark.parametrize("unplanned", ["allow", "deny"])
def test_without_a_plan_the_flag_decides_and_the_answer_says_why(start, stub, unplanned):
    webhook = start("--unplanned", unplanned)
    for name, (answer, cause, advice) in faults(stub).items():
        stub.manifests["team-a"] = answer
        response, logged = ask(webhook, sync_review(APP))
        assert (response["allowed"], logged["result"], logged["cause"]) == (unplanned == "allow", "unplanned", cause), name
        assert advice in json.dumps(response) and "hunter2" not in json.dumps(response), name
    assert "hunter2" not in webhook.logs() and not any("team-b" in target for target, _ in stub.calls)
    assert webhook.metric("projectgate_unplanned_syncs_total", cause="size") == 2


def test_a_silent_server_is_given_up_within_the_api_servers_timeout(start, stub):
    stub.manifests["team-a"] = replace(BAD, released=threading.Event())
    response, logged = ask(start(), sync_review(APP), timeout="1s")
    assert response["allowed"] and logged["cause"] == "timeout"


def test_a_server_that_the_ca_did_not_sign_never_gets_the_token(start, stub, tmp_path):
    _, logged = ask(start(ca=make_certificate(tmp_path, "other").cert), sync_review(APP))
    assert logged["cause"] == "unreachable" and "certificate" in logged["error"] and not stub.calls


@pytest.mark.parametrize("saved", [b"second", b"second\r\n", b"\xef\xbb\xbfsecond\n", "second\r\n".encode("utf-16")])
def test_the_token_is_read_anew_however_it_was_saved(start, stub, tmp_path, saved):
    webhook = start()
    ask(webhook, sync_review(APP))
    (tmp_path / "token").write_bytes(saved)
    ask(webhook, sync_review(APP))
    assert [token for _, token in stub.calls] == ["Bearer first"] * 2 + ["Bearer second"] * 2


@pytest.mark.parametrize("saved", ["", "one\nX-Other: two\n"])
def test_a_file_that_is_not_one_token_is_not_sent(start, stub, tmp_path, saved):
    webhook = start()
    (tmp_path / "token").write_text(saved)
    _, logged = ask(webhook, sync_review(APP))
    assert logged["cause"] == "unauthorized" and "one token" in logged["error"] and not stub.calls


@pytest.mark.parametrize("flags, message", [
    (["--argocd-server", "https://127.0.0.1:1"], "give both"),
    (["--argocd-server", "argocd", "--argocd-token-file", "README.md"], "--argocd-server: "),
    (["--argocd-server", "https://127.0.0.1:1", "--argocd-token-file", "missing"], "--argocd-token-file: missing")])
def test_flags_that_cannot_work_stop_the_start(projectgate, flags, message):
    result = projectgate("serve", "-p", "examples/protect-crds", *flags)
    assert result.returncode == 2 and message in result.stderr


def test_a_tenants_revision_stays_text_and_its_password_stays_out_of_the_log(start, stub):
    app = application("team-a", "team-a", "https://robot:hunter2@git.example.com/a.git")
    _, logged = ask(start(), sync_review(app, revision="main&project=team-b#\n"))
    assert "&revision=main%26project%3Dteam-b%23%0A&" in stub.calls[0][0]
    assert logged["repository"] == "https://git.example.com/a.git"


def test_what_starts_no_sync_or_changes_the_spec_is_never_refused(start, stub):
    stub.manifests["team-a"] = BAD
    webhook = start("--unplanned", "deny")
    syncing = sync_review(APP)["request"]["object"]
    respelt = syncing | {"operation": syncing["operation"] | {"retry": {}, "initiatedBy": {}}}
    deleting = APP | {"metadata": APP["metadata"] | {"deletionTimestamp": "2026-01-01T00:00:00Z"}}
    switched_off = APP["spec"] | {"source": APP["spec"]["source"] | {"helm": {"valuesObject": {"enabled": False}}}}
    passing = [(syncing, None), (None, syncing), (APP, syncing), (respelt, syncing), (syncing, deleting),
               (syncing, application("team-a", "team-a", path="old")), (syncing | {"spec": switched_off}, APP)]
    for new, old in passing:
        assert webhook.review(admission_review(new, old, ARGOCD_SERVER), "/validate-sync")["allowed"], (new, old)
    assert not stub.calls and not ask(webhook, sync_review(APP))[0]["allowed"]


def test_a_rollback_to_another_source_has_no_plan(start, stub):
    _, logged = ask(start(), sync_review(APP, source=APP["spec"]["source"] | {"path": "old"}))
    assert logged["cause"] == "source" and not stub.calls


def test_a_long_refusal_says_how_much_it_left_out(start, stub):
    stub.manifests["team-a"] = manifests_answer([config_map(f"c{i}", "bad") for i in range(300)])
    response, logged = ask(start(), sync_review(APP))
    lines = response["status"]["message"].splitlines()
    assert response["status"]["code"] == 403 and len(response["status"]["message"]) < 17 * 1024
    assert lines[-1].startswith(f"- and {300 - len(lines[1:-1])} more")
    assert (logged["finding_count"], len(logged["findings"])) == (300, 200)


def test_one_projects_stuck_syncs_hold_up_no_other_project(start, stub):
    released = threading.Event()
    stub.manifests = {"team-a": replace(GOOD, released=released), "team-b": BAD}
    webhook = start()
    with ThreadPoolExecutor(40) as pool:
        stuck = [pool.submit(ask, webhook, sync_review(APP)) for _ in range(40)]
        try:
            eventually(lambda: webhook.metric("projectgate_unplanned_syncs_total", cause="busy") >= 12, "a full queue")
            assert ask(webhook, sync_review(application("team-b", "team-b")))[1]["result"] == "refused"
            assert webhook.review(config_map_review("team-b", value="fine"))["allowed"]
        finally:
            released.set()
    assert [each.result()[1]["result"] for each in stuck].count("allowed") == 28


def test_kept_plans_stay_within_their_limit_at_the_cost_of_the_project_that_holds_most(start, stub):
    webhook = start()

    def kept_mib_after(name: str, project: str, mib: int, **sync) -> int:
        stub.manifests[name] = manifests_answer([ref("v1", "Secret", f"s{i}", data={"x": "x" * MIB}) for i in range(mib)])
        # It selects nothing, so that the plan is kept without the cost of judging it.
        review = sync_review(application(name, project), resources=[{"kind": "Pod", "name": "none"}], **sync)
        assert ask(webhook, review)[1]["result"] == "allowed"
        return webhook.metric("projectgate_kept_plans_bytes") // MIB

    assert kept_mib_after("dry", "team-a", 1, dryRun=True) == 0
    assert [kept_mib_after(f"large-{number}", "team-a", 10) for number in range(7)][-2:] == [60, 60]
    assert kept_mib_after("larger", "team-b", 12) == 62


def test_a_replica_fetches_a_missing_plan_once_for_all_its_writes(start, stub):
    crds = [crd(kind, "a.example.com") for kind in ("One", "Two", "Three")]
    stub.manifests |= {"writer": manifests_answer(crds), "other": GOOD}
    webhook = start(documents=[syncing_app("writer", "team-a", *crds), syncing_app("other", "team-b")])
    for each in crds:
        last_applied = json.dumps(each | {"metadata": each["metadata"] | {"annotations": {}}})
        written = each | {"metadata": each["metadata"] | {"annotations": {
            "kubectl.kubernetes.io/last-applied-configuration": last_applied}}, "spec": each["spec"] | {
            "conversion": {"strategy": "None"},
            "names": each["spec"]["names"] | {"singular": each["spec"]["names"]["kind"].lower(),
                                              "listKind": each["spec"]["names"]["kind"] + "List"}}}
        assert webhook.review(admission_review(written))["allowed"]
    assert webhook.metric("projectgate_attributions_total", evidence="plan") == 3
    assert [target.split("/")[4] for target, _ in stub.calls] == ["writer"]


class TestWhileAnotherProjectSyncs:
    """The Application `other`, of team-b, is syncing. Its rules allow any CRD."""

    CRD = crd("Thing", "a.example.com")

    @pytest.fixture
    def denial(self, start, stub):
        def of(review, *applications, other=(), forbidden=("CREATE", "UPDATE"), **spec):
            stub.manifests = {"other": manifests_answer(list(other)), "mine": manifests_answer([])} | stub.manifests
            policy = project_policy("more", projects=["team-a"], clusterResourceBlacklist=[
                {"group": "*", "kind": "*", "operations": forbidden}])
            webhook = start(documents=[policy, syncing_app("other", "team-b", *other, **spec), *applications])
            return webhook.review(review).get("status", {}).get("message", "")
        return of

    def test_a_deletion_that_a_plan_explains_must_still_pass_its_rules(self, denial):
        space = tracked(ref("v1", "Namespace", "data"), "mine")
        mine = syncing_app("mine", "team-a", space)
        assert "ProjectPolicy/more" in denial(admission_review(None, space), mine, forbidden=["DELETE"])

    def test_a_button_on_a_managed_cluster_does_not_pass_for_that_sync(self, denial):
        review = admission_review(None, self.CRD, "system:serviceaccount:kube-system:argocd-manager")
        assert "ProjectPolicy/more" in denial(review, idle_app("mine", "team-a", self.CRD))

    @pytest.mark.parametrize("status", [200, 502])
    def test_a_write_that_nothing_accounts_for_does_not_pass_for_that_sync(self, denial, stub, status):
        stub.manifests["other"] = replace(GOOD, status=status)
        assert "unattributed" in denial(admission_review(self.CRD))

    @pytest.mark.parametrize("annotations, is_deleted", [
        ({"hook": "PreSync"}, True), ({"hook": "PreSync", "hook_delete_policy": "HookFailed"}, False),
        ({"hook": "SyncFail"}, False)])
    def test_its_hook_may_be_deleted_only_if_it_would_delete_that_itself(self, denial, annotations, is_deleted):
        hook = annotated(self.CRD, **annotations)
        message = denial(admission_review(None, hook), syncing_app("mine", "team-a", hook), other=[hook])
        assert (message == "") == is_deleted

    @pytest.mark.parametrize("ignored, may_be_its_write", [
        ({"jsonPointers": ["/data"]}, False), ({"name": "another", "jqPathExpressions": ["."]}, False),
        ({"jsonPointers": ["/metadata/annotations"]}, True), ({"jsonPointers": ["x/metadata"]}, True)])
    def test_a_secret_is_its_owners_unless_that_sync_could_keep_the_tracking_id(self, denial, ignored, may_be_its_write):
        old, new = (tracked(ref("v1", "Secret", "db", "team-a", data={"x": value}), "mine") for value in ("YQ==", "Yg=="))
        message = denial(admission_review(new, old), syncing_app("mine", "team-a", new),
                         options=["RespectIgnoreDifferences=true"], ignoreDifferences=[{"kind": "Secret", **ignored}])
        assert ("takeover" in message) == may_be_its_write


def test_a_project_that_knows_the_cluster_by_its_url_keeps_the_namespace_that_it_made_there(start, stub):
    space = ref("v1", "Namespace", "far")
    made = space | {"metadata": {"name": "far", "annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true"}}}
    stub.manifests["far"], stub.live["far"] = manifests_answer([tracked(space, "far")]), live_answer([made])
    webhook = start(documents=[project_policy("far", adoption="deny"), app_project(
        "far", destinations=[{"server": "https://edge.example.com", "namespace": "far"}])])
    app = application("far", "far", destination={"name": "edge", "namespace": "far"})
    assert ask(webhook, sync_review(app))[1]["result"] == "allowed"


def test_the_log_of_a_sync_names_each_exception_once(start, stub):
    stub.manifests["team-a"] = manifests_answer([config_map("first"), config_map("second")])
    rule = {"group": "", "kind": "ConfigMap", "validation": [{"name": "never", "jq": "false"}]}
    webhook = start(documents=[project_policy("waived", projects=["team-a"], require=[rule],
                                              exceptions=[{"rule": "never", "reason": "Until March"}])])
    response, line = ask(webhook, sync_review(APP))
    assert response["allowed"] and [each["reason"] for each in line["exceptions"]] == ["Until March"]
