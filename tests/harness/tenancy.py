"""Three projects in one Argo CD, and the means to deploy for them."""

import json
from typing import Any
from urllib.parse import urlencode

from harness.api import ref, succeeded
from harness.argocd import IN_CLUSTER, ArgoCD, app_project, application
from harness.chart import project_policy
from harness.git import Repository
from harness.waiting import eventually

CRD_RULE = "The platform team owns the pre-installed CRDs."
CHILD_RULE = "A child Application must stay in its parent's project."
LABEL_RULE = "The label forbidden is not allowed."
# No garbage collector runs, so a foreground deletion would never end.
BACKGROUND = "PrunePropagationPolicy=background"


def tenant_project(name: str, *namespaces: str) -> dict:
    return app_project(
        name, destinations=[{"server": IN_CLUSTER, "namespace": each} for each in (f"{name}*", "shared", *namespaces)],
        clusterResourceWhitelist=[{"group": "apiextensions.k8s.io", "kind": "CustomResourceDefinition"},
                                  {"group": "", "kind": "Namespace"}],
        destinationServiceAccounts=[{"server": "*", "namespace": "*", "defaultServiceAccount": f"{name}:deployer"}])


def required(group: str, kind: str, jq: str, message: str) -> dict:
    return {"group": group, "kind": kind, "validation": [{"jq": jq, "message": message}]}


PROJECTS = [
    app_project("platform"), tenant_project("team-a", "argocd"), tenant_project("team-b"),
    project_policy("tenants", projects=["team-*"], require=[
        required("apiextensions.k8s.io", "CustomResourceDefinition", '.spec.group != "platform.example.com"', CRD_RULE),
        required("argoproj.io", "Application", ".spec.project == $project", CHILD_RULE),
        required("*", "*", ".metadata.labels.forbidden == null", LABEL_RULE)])]


def annotated(obj: dict, **annotations: str) -> dict:
    """hook_delete_policy="x" sets argocd.argoproj.io/hook-delete-policy."""
    added = {"argocd.argoproj.io/" + key.replace("_", "-"): value for key, value in annotations.items()}
    return {**obj, "metadata": {**obj["metadata"], "annotations": obj["metadata"].get("annotations", {}) | added}}


def forbidden(obj: dict) -> dict:
    return {**obj, "metadata": {**obj["metadata"], "labels": {"forbidden": "yes"}}}


def config_map(name: str, value: str = "1", namespace: str = "") -> dict:
    return ref("v1", "ConfigMap", name, namespace, data={"value": value})


def role(name: str, verb: str, namespace: str = "") -> dict:
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": [verb]}]
    return ref("rbac.authorization.k8s.io/v1", "Role", name, namespace, rules=rules)


def crd(kind: str, group: str, description: str = "first", scope: str = "Namespaced") -> dict:
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "description": description}}
    return ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]})


def pod_template(name: str, **spec: Any) -> dict:
    return {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "main", "image": "main"}], **spec}}


def workload(kind: str, name: str, namespace: str = "") -> dict:
    return ref("apps/v1", kind, name, namespace,
               spec={"selector": {"matchLabels": {"app": name}}, "template": pod_template(name)})


def held_job(hook: str = "PreSync", wave: str = "0") -> dict:
    """No controller runs the Job, so a sync waits for it."""
    job = ref("batch/v1", "Job", "hold", spec={"template": pod_template("hold", restartPolicy="Never")})
    return annotated(job, hook=hook, sync_wave=wave)


def owned_by(owner: dict, obj: dict) -> dict:
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True,
                 "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}
    return {**obj, "metadata": {**obj["metadata"], "ownerReferences": [reference]}}


class App:
    """An Application with a repository of its own, driven through argocd-server as a user would.

    It is pinned to a revision, unless it `follows_main`. Manifests are a list of objects, or files by their paths.
    """

    def __init__(self, argocd: ArgoCD, repository: Repository, name: str, project: str, manifests: list[dict] | dict,
                 options: tuple[str, ...] = (), annotations: dict[str, str] | None = None, follows_main: bool = False,
                 **spec: Any):
        self.follows_main = follows_main
        self.argocd, self.api, self.repository, self.name = argocd, argocd.cluster.api, repository, name
        self.manifest = application(name, project, repository.url, **spec)
        self.manifest["metadata"]["annotations"] = annotations or {}
        self.manifest["spec"].setdefault("syncPolicy", {})["syncOptions"] = [BACKGROUND, *options]
        self.publish(manifests)

    def commit(self, manifests: list[dict] | dict) -> str:
        """A revision that Argo CD has not compared."""
        return self.repository.commit(manifests if isinstance(manifests, dict) else {"manifests.yaml": manifests})

    def publish(self, manifests: list[dict] | dict) -> str:
        """Moves the Application to a new revision, and waits until `status.resources` is that revision's."""
        revision = self.commit(manifests)
        if self.follows_main and self.argocd.app(self.name):
            self.argocd.refresh(self.name)
        else:
            self.manifest["spec"]["source"]["targetRevision"] = "main" if self.follows_main else revision
            self.api.apply(self.manifest)
        eventually(lambda: self.status().get("sync", {}).get("revision") == revision, "the comparison", 180)
        return revision

    def status(self) -> dict:
        return self.argocd.app(self.name).get("status", {})

    def request(self, method: str, path: str, body: Any = None):
        return self.argocd.request(method, f"/api/v1/applications/{self.name}{path}", body)

    def refreshed_live_states(self) -> list[str]:
        """The live objects that a plan would see, as JSON, after a new comparison."""
        self.argocd.refresh(self.name)
        return [item["liveState"] for item in succeeded(self.request("GET", "/managed-resources"))["items"]]

    def start_sync(self, **request: Any) -> None:
        succeeded(self.request("POST", "/sync", request))

    def try_sync(self, **request: Any) -> dict:
        self.start_sync(**request)
        return self.argocd.wait_for_operation(self.name)

    def sync(self, **request: Any) -> "App":
        state = self.try_sync(**request)
        assert state["phase"] == "Succeeded", state["message"]
        return self

    def start_held_sync(self, **request: Any) -> "App":
        """Of manifests with a `held_job`. Returns once the sync waits for it."""
        self.start_sync(**request)
        eventually(lambda: "batch/Job/hold" in self.status().get("operationState", {}).get("message", ""), "a wait", 180)
        return self

    def finish_held_sync(self) -> dict:
        """Does the Job controller's part. Returns `status.operationState` at the end."""
        job = ref("batch/v1", "Job", "hold", self.manifest["spec"]["destination"]["namespace"])
        now = self.api.get(job)["metadata"]["creationTimestamp"]
        conditions = [{"type": each, "status": "True"} for each in ("SuccessCriteriaMet", "Complete")]
        status = {"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
        succeeded(self.api.patch(job, {"status": status}, "status"))
        return self.argocd.wait_for_operation(self.name)

    def terminate(self) -> None:
        succeeded(self.request("DELETE", "/operation"))
        self.argocd.wait_for_operation(self.name)

    def wait_for_node(self, obj: dict) -> dict:
        """Returns how argocd-server's API names the object, once it is in the resource tree."""
        group, _, version = obj["apiVersion"].rpartition("/")
        name = obj["metadata"]["name"]

        def in_tree() -> bool:
            nodes = succeeded(self.request("GET", "/resource-tree")).get("nodes", [])
            found = any(node["kind"] == obj["kind"] and node["name"] == name and node.get("uid") for node in nodes)
            return found or not self.argocd.refresh(self.name)
        eventually(in_tree, f"{name} in the tree of {self.name}", 180)
        return {"group": group, "version": version, "kind": obj["kind"], "resourceName": name,
                "namespace": obj["metadata"].get("namespace", "")}

    def patch_resource(self, obj: dict, patch: dict):
        query = urlencode({**self.wait_for_node(obj), "patchType": "application/merge-patch+json"})
        return self.request("POST", f"/resource?{query}", json.dumps(json.dumps(patch)).encode())

    def delete_resource(self, obj: dict):
        return self.request("DELETE", "/resource?" + urlencode({**self.wait_for_node(obj), "force": "true"}))

    def forget(self) -> None:
        """Removes the Application, and leaves what it deployed."""
        self.api.delete(self.manifest)
