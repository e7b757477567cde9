"""A real Prometheus scrapes a replica, and runs the chart's alerts and dashboard."""

import json
import re
from urllib.parse import urlencode

import pytest
import yaml
from tenant import add_tenant, config_map, verdict

from harness import ROOT
from harness.api import ref, succeeded
from harness.argocd import application
from harness.binary import Daemon
from harness.chart import CHART, NAMESPACE, project_policy
from harness.network import fetch, free_port
from harness.programs import Process, require_programs, run
from harness.waiting import eventually

ALERTS = CHART / "files/alerts.yaml"
RULES = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
PANELS = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
CHART_VALUES = {"webhook": {"workers": 2}, "audit": {"enabled": True},
                "plans": {"tokenSecret": "argocd", "argocdServer": f"http://127.0.0.1:{free_port()}"}}


@pytest.fixture(scope="module")
def replica(cluster, release):
    """It has seen an allowed write, a denied one, an excepted one, an existing violation, and a sync that had no plan,
    since no argocd-server runs."""
    add_tenant(cluster)
    rules = [{"name": name, "jq": "false"} for name in ("waived", "broken")]
    cluster.api.apply(project_policy("legacy", projects=["team-a"], existingViolations="allow", applications=rules,
                                     exceptions=[{"rule": "waived", "reason": "It is old."}]))
    cluster.api.apply(ref("v1", "Secret", "argocd", NAMESPACE, stringData={"token": "unused"}))
    started = release.start()
    assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "denied")
    succeeded(cluster.api.patch(application("web", "team-a"), {"operation": {"sync": {"prune": True}}}))
    return started


@pytest.fixture(scope="module")
def audit_address(cluster, release, replica, tmp_path_factory):
    """Of a periodic audit, which has one violation to find."""
    managed = cluster.api.apply(config_map("red"))["metadata"]
    listed = {"version": "v1", "kind": "ConfigMap", "namespace": "team-a", "name": managed["name"]}
    succeeded(cluster.api.patch(application("web", "team-a"), {"status": {"resources": [listed]}}))
    address = f"127.0.0.1:{free_port()}"
    arguments = [*release.arguments("projectgate-audit"), "--ops-listen", address]
    with Daemon(arguments, tmp_path_factory.mktemp("audit") / "audit.log"):
        yield address


@pytest.fixture(scope="module")
def prometheus(replica, audit_address, tmp_path_factory):
    """A function that calls Prometheus's API."""
    require_programs("prometheus")
    directory, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    targets = [f"127.0.0.1:{replica.ops_port}", audit_address]
    (directory / "config.yaml").write_text(json.dumps({
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"}, "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "projectgate", "static_configs": [{"targets": targets}]}]}))
    with Process(["prometheus", "--config.file", directory / "config.yaml", "--web.listen-address", address,
                  "--storage.tsdb.path", directory / "data"], directory / "prometheus.log") as server:
        server.wait_until(lambda: fetch(f"http://{address}/-/ready").ok, "Prometheus")
        yield lambda path, **query: succeeded(fetch(f"http://{address}/api/v1/{path}?{urlencode(query)}"))["data"]


def test_promtool_accepts_the_metrics(replica, audit_address):
    require_programs("promtool")
    metrics = replica.ops("/metrics").text
    assert "projectgate_admission_requests_total{" in metrics
    run("promtool", "check", "metrics", stdin=metrics)
    eventually(lambda: "projectgate_audit_violations{" in fetch(f"http://{audit_address}/metrics").text, "an audit")
    run("promtool", "check", "metrics", stdin=fetch(f"http://{audit_address}/metrics").text)


def test_promtool_accepts_the_alerts_and_sees_each_fire():
    require_programs("promtool")
    run("promtool", "check", "rules", ALERTS)
    cases = ROOT / "tests/chart/alerts_test.yaml"
    run("promtool", "test", "rules", cases)
    assert {rule["alert"] for rule in RULES} == set(re.findall(r"Projectgate\w+", cases.read_text()))


def test_every_dashboard_query_has_data(prometheus):
    for query in (target["expr"] for panel in PANELS for target in panel["targets"]):
        query = query.replace("$__rate_interval", "5m").replace("$project", "team-a")
        eventually(lambda: prometheus("query", query=query)["result"], query, interval=0.25)


def test_the_alerts_read_real_metrics_and_are_quiet(prometheus):
    wanted = {name for rule in RULES for name in re.findall(r"projectgate_\w+", rule["expr"])}
    eventually(lambda: wanted <= set(prometheus("label/__name__/values")), f"all of {wanted}", interval=0.25)

    def states():
        return {(rule["health"], rule["state"]) for group in prometheus("rules")["groups"] for rule in group["rules"]}
    eventually(lambda: states() == {("ok", "inactive")}, "every alert to be evaluated", interval=0.25)
