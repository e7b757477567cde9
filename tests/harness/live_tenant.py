"""One project with one syncing Application, through which a test sees what a replica's snapshot holds."""

from dataclasses import dataclass
from typing import Any

from harness.api import Api, ref
from harness.argocd import app_project, application
from harness.binary import Webhook, admission_review
from harness.chart import project_policy
from harness.tenants import tracked


def syncing_application(name: str, project: str, **spec: Any) -> dict:
    return application(name, project, **spec) | {"operation": {"sync": {}}}


@dataclass
class Tenant:
    """The project, its Application, its policy and its namespace all have the same name."""

    api: Api
    name: str

    def create(self, **project_spec: Any) -> "Tenant":
        self.api.apply(app_project(self.name, **project_spec), syncing_application(self.name, self.name))
        return self

    def require(self, jq: str) -> dict:
        entry = {"group": "", "kind": "ConfigMap", "validation": [{"name": "probe", "jq": jq}]}
        return self.api.apply(project_policy(self.name, require=[entry]))

    def review(self, webhook: Webhook, app: str = "", **request: Any) -> dict:
        """The response to the controller's creation of a ConfigMap."""
        obj = tracked(ref("v1", "ConfigMap", "probe", self.name), app or self.name)
        return webhook.review(admission_review(obj, **request))

    def allowed(self, webhook: Webhook, app: str = "") -> bool:
        return self.review(webhook, app)["allowed"]

    def denial(self, webhook: Webhook, app: str = "") -> str:
        return self.review(webhook, app).get("status", {}).get("message", "")
