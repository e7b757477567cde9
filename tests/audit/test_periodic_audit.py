"""The chart's audit Deployment, with its own arguments and its own account's rights."""

import base64
import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import Daemon
from harness.chart import helm_template, project_policy, render
from harness.managed import create_many, managed
from harness.network import fetch, free_port
from harness.tls_server import Recorder
from harness.waiting import eventually

CHART_VALUES = {"audit": {"enabled": True, "interval": "1s", "conditions": True}}
REPORTS = "openreports.io/v1alpha1", "Report"

# OPENREPORTS_CRD names a file with the real one, which also validates what we write.
STAND_IN_CRD = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "reports.openreports.io", spec={
    "group": "openreports.io", "scope": "Namespaced", "names": {"kind": "Report", "plural": "reports"},
    "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": {
        "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})


class Replica(Daemon):
    def __init__(self, arguments, folder):
        self.port = free_port()
        super().__init__([*arguments, f"--ops-listen=127.0.0.1:{self.port}"], folder / f"audit-{self.port}.log")

    def series(self, name):
        lines = fetch(f"http://127.0.0.1:{self.port}/metrics").text.splitlines()
        pairs = (line.removeprefix(name).rsplit(" ", 1) for line in lines if line.startswith(name))
        return {labels: float(value) for labels, value in pairs}

    def violations(self):
        return self.series("projectgate_audit_violations")

    def last_success(self):
        return self.series("projectgate_audit_last_success_timestamp_seconds")[""]

    def next_audit(self):
        """Waits for one that starts after this call."""
        done = self.logs().count("audit finished")
        self.wait_until(lambda: self.logs().count("audit finished") > done + 1, "the next audit")


@pytest.fixture
def start(projectgate, release, tmp_path):
    with ExitStack() as running:
        def start_replica(*flags, kubeconfig=None):
            *arguments, own_kubeconfig = release.arguments("projectgate-audit")
            return running.enter_context(Replica([*arguments, str(kubeconfig or own_kubeconfig), *flags], tmp_path))
        yield start_replica


@pytest.fixture(scope="module")
def api(cluster, release):
    cluster.api.namespaces("team-a")
    cluster.api.apply(app_project("team-a"), application("web", "team-a"), project_policy("team-a", require=[
        {"group": "", "kind": "ConfigMap", "validation": [{"name": "quiet", "jq": '.data.level != "debug"'}]}]))
    cluster.api.apply(config_map("web", "loud", "debug"), config_map("web", "fine", "info"))
    return cluster.api


def config_map(app, name, level):
    return managed(app, "v1", "ConfigMap", name, "team-a", data={"level": level})


def test_the_audit_adds_no_rights_to_the_webhooks_account():
    without = render()
    added = [obj for obj in render(CHART_VALUES) if obj not in without]
    assert {subject["name"] for obj in added for subject in obj.get("subjects", [])} == {"projectgate-audit"}
    assert {obj["metadata"]["name"] for obj in added} == {"projectgate-audit"}


def test_the_audit_may_patch_applications_only_for_conditions_and_may_list_what_rules_read():
    lookups = [{"apiGroups": ["storage.k8s.io"], "resources": ["storageclasses"]}]

    def rights(**audit):
        [role] = [obj for obj in render({"audit": {"enabled": True, "readRules": [], **audit}, "lookups": lookups})
                  if (obj["kind"], obj["metadata"]["name"]) == ("ClusterRole", "projectgate-audit")]
        return {rule["resources"][0]: rule["verbs"] for rule in role["rules"]}
    assert rights(reports=False) == dict.fromkeys(
        ["applications", "namespaces", "ingresses", "poddisruptionbudgets", "storageclasses"], ["list"])
    assert rights(conditions=True)["applications"] == ["list", "patch"]


def test_on_a_managed_cluster_conditions_need_an_account_that_the_webhook_lacks():
    spoke = {"hub": {"kubeconfigSecret": "hub"}, "cluster": {"name": "edge", "server": "https://edge.example"}}
    assert "audit.hubKubeconfigSecret" in helm_template(spoke | CHART_VALUES, check=False).stderr
    objects = render(spoke | {"audit": CHART_VALUES["audit"] | {"hubKubeconfigSecret": "hub-audit"}})
    assert [obj["metadata"]["name"] for obj in objects if "'hub-audit'" in str(obj)] == ["projectgate-audit"]


def test_one_replica_audits_and_another_takes_over(api, start):
    expected = {'{mode="enforce",policy="ProjectPolicy/team-a",project="team-a",rule="quiet"}': 1}
    leader = start()
    leader.wait_until(leader.last_success, "the first audit")
    standby = start()
    standby.wait_until(lambda: fetch(f"http://127.0.0.1:{standby.port}/readyz").ok, "/readyz")
    eventually(lambda: expected in (leader.violations(), standby.violations()), "the violation")
    assert "reports.openreports.io is not installed" in leader.logs()
    audited = standby.last_success()
    holder = api.get(ref("coordination.k8s.io/v1", "Lease", "projectgate-audit", "projectgate"))["spec"]
    # On a machine busy enough for the Lease to lapse, the standby is right to have audited.
    assert not audited or holder.get("leaseTransitions")

    assert leader.stop() == 0
    standby.wait_until(lambda: standby.violations() == expected, "the takeover")


def test_each_application_has_a_report_for_as_long_as_it_exists(api, start):
    real = os.environ.get("OPENREPORTS_CRD")
    foreign = ref(*REPORTS, "of-another-tool", "argocd")
    api.apply(Path(real).read_text() if real else STAND_IN_CRD, foreign, application("noisy", "team-a"))
    create_many(api, [config_map("noisy", f"noisy-{i}", "debug") for i in range(210)])
    start()

    report = eventually(lambda: api.get(ref(*REPORTS, "projectgate-web", "argocd")), "the Report")
    assert report["summary"] == {"pass": 1, "fail": 1, "warn": 0, "error": 0, "skip": 0}
    assert (report["source"], report["scope"]["kind"], report["scope"]["name"]) == ("projectgate", "Application", "web")
    [result] = report["results"]
    assert (result["policy"], result["rule"], result["result"]) == ("ProjectPolicy/team-a", "quiet", "fail")
    assert result["resources"] == [{"apiVersion": "v1", "kind": "ConfigMap", "namespace": "team-a", "name": "loud"}]
    noisy = api.get(ref(*REPORTS, "projectgate-noisy", "argocd"))
    assert (noisy["summary"]["fail"], len(noisy["results"])) == (210, 200)

    api.apply(config_map("web", "loud", "info"))
    succeeded(api.delete(application("noisy", "team-a")))
    eventually(lambda: api.get(report)["summary"]["fail"] == 0 and not api.get(noisy), "the next audit")
    assert not api.get(report).get("results") and api.get(foreign)


def test_a_managed_cluster_keeps_the_reports_in_projectgates_namespace(api, start, cluster):
    if not api.get(STAND_IN_CRD):
        api.apply(STAND_IN_CRD)
    api.apply(application("edge", "team-a", destination={"name": "edge", "namespace": "team-a"}),
              config_map("edge", "far", "debug"))
    start("--hub-kubeconfig", cluster.kubeconfig, "--cluster-name", "edge", "--cluster-server", "https://edge.example")
    report = eventually(lambda: api.get(ref(*REPORTS, "projectgate-argocd.edge", "projectgate")), "the Report")
    assert report["summary"]["fail"] == 1
    assert not api.get(ref(*REPORTS, "projectgate-argocd.web", "projectgate"))


def conditions(api, app):
    return api.get(application(app, "")).get("status", {}).get("conditions", [])


def set_conditions(api, app, items):
    succeeded(api.patch(application(app, ""), {"status": {"conditions": items}}))


def test_a_condition_follows_the_findings_and_leaves_the_others_alone(api, start):
    others = [{"type": "SyncError", "message": "of Argo CD"},
              {"type": "PolicyWarning", "message": "projectgate audit (cluster other, namespace projectgate): 1 finding"}]
    secret = managed("shop", "v1", "Secret", "login", "team-a", data={"password": base64.b64encode(b"hunter22").decode()})
    api.apply(app_project("shop"), application("shop", "shop"), application("clean", "shop"), secret,
              *(config_map("shop", f"shop-{i}", "debug") for i in range(5)), config_map("shop", "waived", "debug"),
              project_policy("shop", existingViolations="allow",
                             exceptions=[{"rule": "quiet", "name": "waived", "reason": "for now"}], require=[
                  {"group": "", "kind": "ConfigMap", "validation": [{"name": "quiet", "jq": "false", "message": "x" * 900}]},
                  {"group": "", "kind": "Secret", "validation": [  # a rule that reads $user has no existing violations
                      {"name": "throws", "jq": "$user as $u | .data.password | @base64d | error"}]}]))
    if not api.get(STAND_IN_CRD):
        api.apply(STAND_IN_CRD)
    set_conditions(api, "shop", others)
    untouched = api.get(application("clean", ""))
    replica = start("--project", "shop")
    *kept, ours = eventually(lambda: len(found := conditions(api, "shop")) == 3 and found, "the condition")
    assert kept == others and ours["type"] == "PolicyWarning"
    assert ours["message"].startswith("projectgate audit (cluster in-cluster, namespace projectgate): "
                                      "6 findings, 1 denying [ConfigMap, Secret]. Secret team-a/login, rule throws")
    assert ours["message"].endswith("and 3 more") and len(ours["message"]) < 1024 and "hunter22" not in ours["message"]

    series = '{policy="ProjectPolicy/shop",project="shop",rule="quiet"}'
    assert replica.series("projectgate_audit_existing_violations") == {series: 5}
    assert replica.series("projectgate_audit_exceptions") == {series: 1}
    results = eventually(lambda: api.get(ref(*REPORTS, "projectgate-shop", "argocd")), "the Report")["results"]
    assert results[0]["properties"]["existing"] == "true"
    assert results[-1]["result"] == "pass" and "for now" in results[-1]["message"]

    # Argo CD sorts the list, and a rewrite would put ours last again.
    set_conditions(api, "shop", [ours, *others])
    replica.next_audit()
    assert conditions(api, "shop") == [ours, *others] and api.get(untouched) == untouched
    succeeded(api.delete(project_policy("shop")))
    eventually(lambda: conditions(api, "shop") == others, "the condition to go")


def test_an_incomplete_audit_clears_only_what_it_could_read(api, start, cluster):
    def stale(kind):
        return [{"type": "PolicyWarning", "message": "projectgate audit (cluster in-cluster, namespace projectgate): "
                                                     f"1 finding, 1 denying [{kind}]. gone"}]
    api.apply(app_project("half"), ref("rbac.authorization.k8s.io/v1", "ClusterRole", "half", rules=[{
        "apiGroups": ["", "argoproj.io", "projectgate.dev", "coordination.k8s.io"], "verbs": ["*"],
        "resources": ["configmaps", "applications", "appprojects", "projectpolicies", "leases"]}]))
    for app, project, kind in ("a-unread", "half", "Secret"), ("b-apart", "team-a", "ConfigMap"), ("c-read", "half", "ConfigMap"):
        api.apply(application(app, project))
        set_conditions(api, app, stale(kind))
    start("--project", "half", kubeconfig=cluster.service_account("default", "half", "half"))
    eventually(lambda: not conditions(api, "c-read"), "the condition to go")
    assert (conditions(api, "a-unread"), conditions(api, "b-apart")) == (stale("Secret"), stale("ConfigMap"))


def test_a_write_that_races_the_audits_is_not_lost(api, start, cluster):
    api.apply(app_project("race"), project_policy("race", applications=[{"name": "never", "jq": "false"}]),
              application("race-a", "race"), application("race-b", "race"))
    theirs = {"type": "SyncError", "message": "written meanwhile"}

    class Racer(list):
        """Acts while the patch of race-a awaits admission: by then the audit has read race-b too."""

        def append(self, request):
            if request["name"] == "race-a":
                set_conditions(api, "race-b", [theirs])

    with Recorder(cluster.certificate) as recorder:
        recorder.requests = Racer()
        webhook = cluster.register_webhook(recorder.url, cluster.certificate.cert, "racer")
        replica = start("--project", "race")
        found = eventually(lambda: len(found := conditions(api, "race-b")) == 2 and found, "both conditions")
        succeeded(api.delete(webhook))
        cluster.sync_webhooks()
    assert found[0] == theirs and "rule never" in found[1]["message"]
    assert "could not be updated" not in replica.logs()


def test_a_managed_cluster_writes_a_condition_of_its_own_on_the_hub(api, start, cluster):
    of_the_hub = {"type": "PolicyWarning",
                  "message": "projectgate audit (cluster in-cluster, namespace projectgate): 1 finding"}
    api.apply(application("rim", "team-a", destination={"name": "rim", "namespace": "team-a"}),
              config_map("rim", "rim", "debug"))
    set_conditions(api, "rim", [of_the_hub])
    start("--hub-kubeconfig", cluster.kubeconfig, "--cluster-name", "rim")
    found = eventually(lambda: len(found := conditions(api, "rim")) == 2 and found, "both conditions")
    assert found[0] == of_the_hub and found[1]["message"].startswith("projectgate audit (cluster rim, ")
