"""The chart's audit Deployment, with its own arguments and its own account's rights."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import Daemon
from harness.chart import project_policy, render
from harness.managed import create_many, managed
from harness.network import fetch, free_port
from harness.waiting import eventually

CHART_VALUES = {"audit": {"enabled": True, "interval": "1s"}}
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


@pytest.fixture
def start(projectgate, release, tmp_path):
    with ExitStack() as running:
        yield lambda *flags: running.enter_context(Replica([*release.arguments("projectgate-audit"), *flags], tmp_path))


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
