"""python3 -m bench.audit_memory: every object breaks a rule and is listed by its Application, the worst case."""

import tempfile
from pathlib import Path

from bench import report
from bench.contestants import Stage
from bench.offline import Run, measured
from harness.argocd import app_project, application, install_argocd_crds
from harness.binary import BINARY
from harness.chart import POLICY_CRD, project_policy
from harness.cluster import Cluster
from harness.managed import create_many, managed

COUNTS = 500, 5000
PER_APPLICATION = 100


def add_application(cluster: Cluster, app: str) -> None:
    names = [f"{app}-{number}" for number in range(PER_APPLICATION)]
    listed = [{"version": "v1", "kind": "ConfigMap", "namespace": "team-a", "name": name} for name in names]
    cluster.api.apply(application(app, "team-a") | {"status": {"resources": listed}})
    create_many(cluster.api, [managed(app, "v1", "ConfigMap", name, "team-a", data={"text": "x" * 4096})
                              for name in names])


def audit_at_each_count(stage: Stage, cluster: Cluster) -> list[Run]:
    install_argocd_crds(cluster)
    cluster.api.namespaces("team-a")
    cluster.api.apply(POLICY_CRD.read_text(), app_project("team-a"), project_policy("team-a", require=[
        {"group": "", "kind": "ConfigMap", "validation": [{"jq": ".data.text | length < 100"}]}]))
    runs = []
    for before, count in zip((0, *COUNTS), COUNTS):
        for first in range(before, count, PER_APPLICATION):
            add_application(cluster, f"app-{first}")
        runs.append(measured(stage, BINARY, "audit", "--kubeconfig", cluster.kubeconfig, "-o", "json"))
        if len(runs[-1].output["results"]) != count:
            raise SystemExit(f"audit found {len(runs[-1].output['results'])} of {count} violations")
    return runs


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Cluster(Path(scratch)) as cluster:
        runs = audit_at_each_count(Stage(Path(scratch), cluster.certificate), cluster)
    print(report.markdown([report.Section("audit", [
        ["Objects of 4 KiB", *(f"{count:,}" for count in COUNTS)],
        ["Peak memory, workers included", *(f"{run.peak_mib:.1f} MiB" for run in runs)],
        ["CPU time", *(f"{run.cpu_seconds:.1f} s" for run in runs)],
    ], [report.Target("Memory for ten times the objects", runs[1].peak_mib / runs[0].peak_mib, at_most=1.2)])]))


if __name__ == "__main__":
    main()
