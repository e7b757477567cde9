"""The chart as the install page sets it up, and what it tells of a sync."""

import json
import re

from harness import ROOT
from harness.api import ref
from harness.argocd import ArgoCD
from harness.binary import Webhook
from harness.chart import Release
from harness.tenancy import App
from harness.waiting import eventually

REFUSED = "this sync was refused, and nothing was applied:"
KINDS = [("v1", "ConfigMap"), ("v1", "Secret"), ("v1", "Service"), ("apps/v1", "Deployment"), ("batch/v1", "Job")]


def documented(page: str, heading: str, language: str = "sh") -> str:
    """The first block of code under a heading of that page in docs/operate/."""
    section = (ROOT / f"docs/operate/{page}.md").read_text().split(f"\n## {heading}\n")[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


def plan_values(argocd: ArgoCD, unplanned: str = "allow") -> dict:
    """With the longest timeout, so that a busy machine leaves no sync unplanned."""
    return {"tokenSecret": "argocd", "caSecret": "argocd", "argocdServer": argocd.url, "unplanned": unplanned,
            "timeoutSeconds": 30}


class Gate:
    """A release and its replicas. A test says what it needs, and only a difference costs an upgrade or a start."""

    def __init__(self, release: Release, argocd: ArgoCD):
        self.release, self.argocd = release, argocd
        self.replicas: list[Webhook] = []
        self._values: dict | None = None

    def run(self, plans: bool = True, unplanned: str = "allow", replicas: int = 2) -> "Gate":
        values = {"actions": {"enabled": True}} | ({"plans": plan_values(self.argocd, unplanned)} if plans else {})
        kept = replicas if values == self._values else 0
        while len(self.replicas) > kept:
            self.release.kill(self.replicas.pop())
        if values != self._values:
            self.release.install(values)
            self._values = values
        while len(self.replicas) < replicas:
            self.replicas.append(self.release.start())
        return self

    def create(self, *objects: dict) -> None:
        """Makes AppProjects and ProjectPolicies, and waits until every replica has them."""
        api = self.release.cluster.api
        api.apply(*objects)
        for obj in {each["kind"]: each for each in objects}.values():
            stored = len(api.list(obj))
            eventually(lambda: all(replica.metric("projectgate_policies", kind=obj["kind"], state="ok") == stored
                                   for replica in self.replicas), f"each {obj['kind']} to load")

    def metric(self, name: str, /, **labels: str) -> float:
        return sum(replica.metric(f"projectgate_{name}", **labels) for replica in self.replicas)

    def logs(self) -> str:
        return "".join(replica.logs() for replica in self.replicas)

    def decisions(self, app: App) -> list[dict]:
        """The log's lines about the Application's syncs."""
        lines = [json.loads(line) for line in self.logs().splitlines() if line.startswith("{")]
        return [line for line in lines if line["msg"] == "sync" and line["app"] == app.name]


def refusal(answer) -> str:
    """The findings in argocd-server's or the API server's answer."""
    assert not answer.ok and REFUSED in answer.message, answer.text
    return answer.message.partition(REFUSED)[2]


def refused_sync(app: App, **request) -> str:
    """The findings for a manual sync, which must leave the Application and its namespace as they were."""
    before, last_operation = contents(app), app.status().get("operationState")
    findings = refusal(app.request("POST", "/sync", request))
    assert "operation" not in app.argocd.app(app.name) and app.status().get("operationState") == last_operation
    assert contents(app) == before
    return findings


def set_operation(app: App):
    """As kubectl would, with no revision and no source."""
    return app.api.patch(app.manifest, {"operation": {"sync": {}}})


def contents(app: App) -> dict[str, str]:
    """The resourceVersion of each object in the destination namespace, by Kind/name."""
    namespace = app.manifest["spec"]["destination"]["namespace"]
    return {f"{kind}/{obj['metadata']['name']}": obj["metadata"]["resourceVersion"]
            for version, kind in KINDS for obj in app.api.list(ref(version, kind, namespace=namespace))}


def events(app: App, reason: str) -> list[dict]:
    """Waits for the first."""
    selector = f"involvedObject.uid={app.argocd.app(app.name)['metadata']['uid']},reason={reason}"
    return eventually(lambda: app.api.list(ref("v1", "Event", namespace="argocd"), fieldSelector=selector), reason)
