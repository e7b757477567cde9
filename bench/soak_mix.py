"""The soak's plans and lookups."""

from pathlib import Path

from bench import lookups, plans
from bench.fleet import Fleet
from bench.objects import Sample, compact, stored
from harness.argocd import app_project, application
from harness.binary import Webhook
from harness.chart import project_policy
from harness.stub_argocd_server import StubArgoCDServer, live_answer, manifests_answer, sync_review
from harness.tenants import replace_file

INGRESSES = 200
PLANNED_OBJECTS = 40


def add_lookups(fleet: Fleet, inventory: Path) -> list[Sample]:
    """Writes a project with unique hosts, and the Ingresses that hold some. Returns claims that pass, and that fail."""
    own, other = lookups.NAMESPACES[:2]
    replace_file(fleet.folder / "tenants.json", [
        app_project("tenants"), project_policy("tenants", use=["unique-hosts"]),
        *(application(name, "tenants", namespace=name) | lookups.SYNCING for name in (own, other))])
    inventory.write_text(compact([lookups.ingress(own, f"site-{index}", f"site-{index}") for index in range(INGRESSES)]))
    return [*(Sample(lookups.claim(index, own)) for index in range(0, INGRESSES, 10)),
            Sample(lookups.claim(1, other), "Choose another host")]


class Syncs:
    """A tenant that starts a good sync and a bad one, each at a new revision."""

    def __init__(self, webhook: Webhook, argocd: StubArgoCDServer) -> None:
        self.webhook, self.argocd = webhook, argocd
        self.started = self.lost = 0
        argocd.live[plans.NAME] = live_answer([stored(each, {}) for each in plans.manifests(PLANNED_OBJECTS, "1.0")])

    def start_two_syncs(self) -> None:
        for broken_rule in ("", "replicas"):
            self.started += 1
            self.argocd.calls.clear()
            self.argocd.manifests[plans.NAME] = manifests_answer(
                plans.manifests(PLANNED_OBJECTS, f"1.{self.started}", broken_rule))
            response = self.webhook.review(sync_review(plans.APP, revision=f"{self.started:040x}"), "/validate-sync")
            message = response.get("status", {}).get("message", "")
            if "worker" in message:
                self.lost += 1
            elif response.get("warnings") or response["allowed"] == bool(broken_rule) or broken_rule not in message:
                raise SystemExit(f"A wrong verdict on a plan: {response}")
