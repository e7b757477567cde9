"""Policy files and reviews for `serve -p`. Each tenant has a project, an Application and a namespace of one name."""

import copy
import json
from pathlib import Path
from typing import Any

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import admission_review


def tenant(name: str, *rules: str, **policy: Any) -> list[dict]:
    """`rules` are required of ConfigMaps, and named rule-0, rule-1 and so on. `policy` adds to the policy's spec."""
    validation = [{"name": f"rule-{index}", "jq": rule} for index, rule in enumerate(rules)]
    required = {"require": [{"group": "", "kind": "ConfigMap", "validation": validation}]} if rules else {}
    return [app_project(name), application(name, name),
            ref("projectgate.dev/v1alpha1", "ProjectPolicy", name, "argocd", spec={**required, **policy})]


def replace_file(path: Path, content: str | list[dict]) -> Path:
    """In one step. Objects are written as a List."""
    hidden = path.with_name("." + path.name)
    hidden.write_text(content if isinstance(content, str) else json.dumps(ref("v1", "List", items=content)))
    return hidden.replace(path)


def tracked(obj: dict, app: str) -> dict:
    """With the tracking id that Argo CD would stamp on it."""
    stamped = copy.deepcopy(obj)
    metadata, group = stamped["metadata"], obj["apiVersion"].rpartition("/")[0]
    tracking_id = f"{app}:{group}/{obj['kind']}:{metadata.get('namespace', app)}/{metadata['name']}"
    metadata.setdefault("annotations", {})["argocd.argoproj.io/tracking-id"] = tracking_id
    return stamped


def config_map_review(name: str, **data: Any) -> dict:
    """Argo CD creates a ConfigMap for the tenant."""
    return admission_review(tracked(ref("v1", "ConfigMap", "settings", name, data=data), name))


def placed(obj: dict, namespace: str) -> dict:
    """In that namespace or, given "", in none."""
    metadata = {key: value for key, value in obj["metadata"].items() if key != "namespace"}
    return obj | {"metadata": metadata | ({"namespace": namespace} if namespace else {})}


def listed(obj: dict) -> dict:
    """Its entry in an Application's status.resources."""
    group, _, version = obj["apiVersion"].rpartition("/")
    identity = {key: obj["metadata"][key] for key in ("namespace", "name") if key in obj["metadata"]}
    return {"group": group, "version": version, "kind": obj["kind"], **identity}
