"""Files for the tests of `action` and `health`."""

import json
from pathlib import Path

import yaml

WIDGET = {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "namespace": "team-a"},
          "spec": {"size": 1}}


def write(path: Path, *contents: dict | list | str) -> Path:
    """Text as it is, or objects as a YAML stream."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(contents[0] if isinstance(contents[0], str) else yaml.safe_dump_all(contents))
    return path


def argocd_cm(data: dict[str, str]) -> dict:
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm", "namespace": "argocd"},
            "data": data}


def actions(discovery: str = "return {}", merge: bool = False, **scripts: str) -> str:
    """The value of a resource.customizations.actions key."""
    return yaml.safe_dump({"discovery.lua": discovery, "mergeBuiltinActions": merge,
                           "definitions": [{"name": name, "action.lua": text} for name, text in scripts.items()]})


def action_arguments(folder: Path, script: str, obj: dict = WIDGET) -> list:
    """The arguments that run `script` as an action on a file with `obj`."""
    group = obj["apiVersion"].rpartition("/")[0]
    write(folder / "scripts" / group / obj["kind"] / "actions/go/action.lua", script)
    return ["action", "run", "go", "--customizations", folder / "scripts",
            "--resource", write(folder / "object.json", json.dumps(obj))]
