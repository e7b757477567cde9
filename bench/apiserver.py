"""The latency that each way of enforcing the rules adds to a write, through a real kube-apiserver."""

from statistics import median

from bench import WORKLOAD, contestants
from bench.contestants import Stage, require_verdict
from bench.fleet import make_fleet
from bench.load import Case, Outcome, Plan, load
from bench.objects import BREAKS, Object, compact, deployment
from bench.report import Section, Target
from harness.api import Api, ref
from harness.binary import CONTROLLER
from harness.cluster import Cluster
from harness.tenants import tracked
from harness.waiting import eventually

# Each way guards a namespace of its own, so that all four can take turns on one API server.
NAMESPACES = {"no policy": "team-0", "ValidatingAdmissionPolicy": "team-1", "OPA": "team-2", "projectgate": "team-3"}
ROUNDS, WRITES = 8, 150


def manifest(namespace: str, broken_rule: str = "") -> Object:
    return tracked(deployment(namespace, broken_rule), f"{namespace}-app-0")


def only(way: str) -> Object:
    return {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": NAMESPACES[way]}}}


def install_admission_policy(api: Api) -> None:
    api.apply((WORKLOAD / "admission-policy.yaml").read_text(), ref(
        "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "bench",
        spec={"policyName": "bench", "validationActions": ["Deny"], "matchResources": only("ValidatingAdmissionPolicy")}))
    eventually(lambda: not api.replace(manifest(NAMESPACES["ValidatingAdmissionPolicy"], "replicas"), dryRun="All").ok)


def require_verdicts(controller: Api, way: str) -> None:
    for rule in ["", *BREAKS]:
        answer = controller.replace(manifest(NAMESPACES[way], rule), dryRun="All")
        require_verdict(way, "" if way == "no policy" else rule, answer.ok, "" if answer.ok else answer.message)


def write_repeatedly(cluster: Cluster, token: str, namespace: str) -> Outcome:
    """Dry runs pass admission like any write, and keep etcd's noise out."""
    web = manifest(namespace)
    web["spec"]["replicas"] += 1
    return load(Plan(cluster.port, cluster.api.path(web) + "?dryRun=All", [Case(compact(web), '"kind":"Deployment"')],
                     milliseconds=10_000, count=WRITES, connections=1, method="PUT",
                     headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"}))


def measure_apiserver(stage: Stage) -> list[Section]:
    fleet = make_fleet(stage.scratch, len(NAMESPACES))
    with Cluster(stage.scratch, ["--allow-privileged"]) as cluster, contestants.projectgate(stage, fleet) as gate, \
            contestants.opa(stage, fleet) as opa:
        account = CONTROLLER.split(":")[2:]
        cluster.api.namespaces("argocd", *NAMESPACES.values())
        cluster.service_account(*account, "cluster-admin")
        cluster.api.apply(*map(manifest, NAMESPACES.values()))
        install_admission_policy(cluster.api)
        for webhook in (gate, opa):
            cluster.register_webhook(webhook.url, stage.certificate.cert, webhook.name.lower(), matchConditions=[],
                                     **only(webhook.name))
        token = cluster.token(*account)
        for way in NAMESPACES:
            require_verdicts(cluster.api.with_token(token), way)
        rounds = [{way: write_repeatedly(cluster, token, namespace) for way, namespace in NAMESPACES.items()}
                  for _ in range(ROUNDS)]

    p50, p99 = ({way: median(getattr(outcomes[way], figure) for outcomes in rounds) for way in NAMESPACES}
                for figure in ("p50", "p99"))
    added = {way: p50[way] - p50["no policy"] for way in NAMESPACES}
    rows = [["", *NAMESPACES], *([label, *(f"{ms:.2f} ms" for ms in figures.values())]
                                 for label, figures in [("p50", p50), ("Added to the p50", added), ("p99", p99)])]
    return [Section("A Deployment update through kube-apiserver", rows, [
        Target("Latency added through the API server, to OPA's", added["projectgate"] / added["OPA"], at_most=1)])]
