"""The objects that are written, and their AdmissionReviews."""

import copy
import json
from dataclasses import dataclass
from typing import Any, Callable

import yaml

from bench import WORKLOAD
from harness.api import ref
from harness.binary import CONTROLLER, admission_review
from harness.tenants import tracked

Object = dict[str, Any]
DEPLOYMENT: Object = yaml.safe_load((WORKLOAD / "deployment.yaml").read_text())
# bench_load puts a new number in its place for each request, so no two timed reviews are the same.
SERIAL = "SERIAL0000000000"


@dataclass
class Sample:
    review: Object
    broken_rule: str = ""  # empty if it must be allowed


def pod(workload: Object) -> Object:
    return workload["spec"]["template"]["spec"]


# For each rule, a change that breaks it and no other.
BREAKS: dict[str, Callable[[Object], None]] = {
    "registry": lambda web: pod(web)["containers"][1].update(image="example.org/proxy:1"),
    "no-latest": lambda web: pod(web)["containers"][0].update(image="registry.example.com/shop/web:latest"),
    "replicas": lambda web: web["spec"].update(replicas=11),
    "team-label": lambda web: web["metadata"]["labels"].update(team="another"),
    "unprivileged": lambda web: pod(web)["containers"][1].update(securityContext={"privileged": True}),
    "non-root": lambda web: pod(web).update(securityContext={}),
    "no-host-network": lambda web: pod(web).update(hostNetwork=True),
    "no-host-path": lambda web: pod(web)["volumes"].append({"name": "logs", "hostPath": {"path": "/var/log"}}),
    "memory-limit": lambda web: pod(web)["containers"][0]["resources"].update(limits={"memory": "3Gi"}),
    "same-account": lambda web: pod(web).update(serviceAccountName="admin"),
}


def deployment(project: str, broken_rule: str = "", name: str = "web") -> Object:
    """As it stands in Git."""
    web = copy.deepcopy(DEPLOYMENT)
    web["metadata"] |= {"name": name, "namespace": project}
    web["metadata"]["labels"]["team"] = project
    if broken_rule:
        BREAKS[broken_rule](web)
    return web


def field_set(value: Any) -> Object:
    """The fieldsV1 of a manager that set all of `value`."""
    if isinstance(value, dict):
        return {f"f:{key}": field_set(member) for key, member in value.items()}
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return {"k:" + compact(dict([next(iter(item.items()))])): {".": {}, **field_set(item)} for item in value}
    return {}


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def stored(manifest: Object, status: Object) -> Object:
    """As the API server holds it after Argo CD's client-side apply."""
    obj = copy.deepcopy(manifest)
    obj["metadata"].setdefault("annotations", {})["kubectl.kubernetes.io/last-applied-configuration"] = compact(manifest)
    managed = [{"manager": manager, "operation": "Update", "apiVersion": obj["apiVersion"], "fieldsType": "FieldsV1",
                "time": "2026-01-05T09:00:00Z", "fieldsV1": field_set(fields)}
               for manager, fields in [("argocd-controller", obj), ("kube-controller-manager", status)] if fields]
    obj["metadata"] |= {"uid": "5c0b3f0e-8c1d-4f6e-9a57-2d41c7e0b9aa", "resourceVersion": "48211937", "generation": 7,
                        "creationTimestamp": "2026-01-05T09:00:00Z", "managedFields": managed}
    return obj | status


def review(obj: Object, old: Object | None = None) -> Object:
    groups = ["system:serviceaccounts", "system:serviceaccounts:argocd", "system:authenticated"]
    return admission_review(obj, old, uid=SERIAL, userInfo={"username": CONTROLLER, "groups": groups},
                            options={"apiVersion": "meta.k8s.io/v1", "fieldManager": "argocd-controller"})


def deployment_update(project: str = "team-0", broken_rule: str = "") -> Sample:
    status = {"status": {"observedGeneration": 7, "replicas": 3, "readyReplicas": 3, "conditions": [
        {"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable",
         "lastTransitionTime": "2026-01-05T09:00:30Z"}]}}
    old = deployment(project)
    pod(old)["containers"][0]["image"] = "registry.example.com/shop/web:1.41.3"
    new = deployment(project, broken_rule)
    pod(new)["containers"][1]["image"] += f"-{SERIAL}"
    new, old = (stored(tracked(web, f"{project}-app-0"), status) for web in (new, old))
    new["metadata"]["generation"] += 1
    return Sample(review(new, old), broken_rule)


def config_map_create(team: str = "team-0") -> Sample:
    settings = ref("v1", "ConfigMap", "web", "team-0", data={"level": "info", "build": SERIAL})
    settings["metadata"]["labels"] = {"team": team}
    return Sample(review(stored(tracked(settings, "team-0-app-0"), {})), "" if team == "team-0" else "team-label")


def crd_create(size: int = 1 << 20, group: str = "team-0.example.com") -> Sample:
    """Of about `size` bytes, nearly all of them in the schema."""
    text = "Says how the widget behaves when this setting is present. Left out, it takes the cluster's default value."
    section = {"type": "object", "description": text, "properties": {
        f"setting{index}": {"type": "string", "description": text} for index in range(20)}}
    schema = {"type": "object", "properties": {f"section{index}": section for index in range(size // len(compact(section)))}}
    crd = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"widgets.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}]})
    crd["metadata"]["labels"] = {"build": SERIAL}
    return Sample(review(crd), "not-preinstalled" if group == "argoproj.io" else "")


def verdict_samples() -> list[Sample]:
    """An allowed write of each kind, and one that breaks each rule."""
    return [*(deployment_update(broken_rule=rule) for rule in ["", *BREAKS]),
            config_map_create(), config_map_create("another"), crd_create(10_000), crd_create(10_000, "argoproj.io")]
