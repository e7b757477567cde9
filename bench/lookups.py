"""A keyed lookup among few Ingresses and among many, watched on a real kube-apiserver."""

import os
import time
from contextlib import contextmanager
from typing import Iterator

from bench import usage
from bench.contestants import Contestant, Stage
from bench.objects import Object, Sample, compact, review, stored
from bench.report import Section, Target
from harness.api import ref
from harness.argocd import app_project, application, install_argocd_crds
from harness.binary import Webhook
from harness.chart import POLICY_CRD, project_policy
from harness.cluster import Cluster
from harness.managed import create_many
from harness.tenants import tracked
from harness.waiting import eventually

FEW, MANY = 500, int(os.environ.get("INGRESSES", 50_000))
NAMESPACES = [f"tenant-{index}" for index in range(100)]
BATCH = 5000
ROUNDS = 4
SYNCING = {"operation": {"sync": {"revision": "0" * 40}}}


def ingress(namespace: str, name: str, site: str) -> Object:
    hosts = [f"{site}.apps.example.com", f"api.{site}.apps.example.com"]
    paths = [{"path": path, "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"name": "http"}}}}
             for path in ("/", "/static")]
    made = ref("networking.k8s.io/v1", "Ingress", name, namespace, spec={
        "ingressClassName": "nginx", "tls": [{"hosts": hosts, "secretName": f"{name}-tls"}],
        "rules": [{"host": host, "http": {"paths": paths}} for host in hosts]})
    made["metadata"] |= {
        "labels": {f"app.kubernetes.io/{key}": name for key in ("name", "instance", "part-of")},
        "annotations": {"cert-manager.io/cluster-issuer": "letsencrypt", "nginx.ingress.kubernetes.io/proxy-body-size": "8m"}}
    return tracked(made, namespace)


def as_applied(manifest: Object) -> Object:
    """With the last-applied annotation. The API server adds the managedFields."""
    annotations = stored(manifest, {})["metadata"]["annotations"]
    return manifest | {"metadata": manifest["metadata"] | {"annotations": annotations}}


def add_ingresses(cluster: Cluster, start: int, end: int) -> None:
    for first in range(start, end, BATCH):
        create_many(cluster.api, [as_applied(ingress(NAMESPACES[index % len(NAMESPACES)], f"site-{index}", f"site-{index}"))
                                  for index in range(first, min(first + BATCH, end))])


def claim(index: int, namespace: str) -> Object:
    return review(ingress(namespace, "another", f"site-{index}"))


def samples_among(count: int) -> list[Sample]:
    """Each finds one Ingress. It is in the writer's own namespace, so the write is allowed and logs nothing."""
    indexes = (step * (count - 1) // 199 for step in range(200))
    return [Sample(claim(index, NAMESPACES[index % len(NAMESPACES)])) for index in indexes]


@contextmanager
def watching(stage: Stage, cluster: Cluster, count: int) -> Iterator[Contestant]:
    """Loaded once it finds the host of the Ingress that was made last."""
    def denies(index: int) -> bool:
        response = webhook.review(claim(index, NAMESPACES[(index + 1) % len(NAMESPACES)]))
        return "Choose another host" in response.get("status", {}).get("message", "")

    start = time.monotonic()
    flags = ["--kubeconfig", cluster.kubeconfig, *stage.certificate.flags]
    with Webhook(flags, stage.scratch / f"lookups-{count}.log") as webhook:
        eventually(lambda: webhook.ops("/readyz").ok and denies(count - 1), timeout=900, interval=0.2)
        yield Contestant("projectgate", webhook, webhook.port, "/validate", time.monotonic() - start)


def measure_at(stage: Stage, cluster: Cluster, count: int) -> dict[str, float]:
    with watching(stage, cluster, count) as gate:
        figures = {"load": gate.seconds_to_start, "load CPU": usage.cpu_seconds(gate.process.pid)}
        for _ in range(ROUNDS):
            gate.add_cost("lookup", samples_among(count), 1.5)
        return figures | {"review": 1e6 / gate.costs["lookup"].rate, "memory": gate.memory_mib()}


def measure_lookups(stage: Stage) -> list[Section]:
    folder = stage.scratch / "lookups"
    folder.mkdir()
    with Cluster(folder) as cluster:
        install_argocd_crds(cluster)
        cluster.api.namespaces(*NAMESPACES)
        cluster.api.apply(POLICY_CRD.read_text(), app_project("tenants"),
                          project_policy("tenants", use=["unique-hosts"]),
                          *(application(name, "tenants", namespace=name) | SYNCING for name in NAMESPACES))
        figures = []
        for before, count in [(0, FEW), (FEW, MANY)]:
            add_ingresses(cluster, before, count)
            figures.append(measure_at(stage, cluster, count))
        size = len(compact(cluster.api.get(ingress(NAMESPACES[0], "site-0", "site-0"))))
    few, many = figures
    rows = [[f"Ingresses of {size / 1024:.1f} KiB", f"{FEW:,}", f"{MANY:,}"],
            *([label, *(form.format(each[key]) for each in figures)] for label, key, form in [
                ("CPU time per review", "review", "{:,.0f} µs"), ("Memory under load", "memory", "{:.0f} MiB"),
                ("From the start to the first verdict", "load", "{:.1f} s"), ("CPU time until then", "load CPU", "{:.1f} s")])]
    return [Section("A keyed lookup", rows, [
        Target(f"CPU time per review with {MANY:,} Ingresses, to that with {FEW}", many["review"] / few["review"], at_most=2),
        Target(f"MiB that {MANY:,} Ingresses add to {FEW}", many["memory"] - few["memory"], at_most=100)])]
