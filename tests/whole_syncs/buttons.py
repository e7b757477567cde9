"""The actions of docs/extend/button.md, and one more, installed by that page's commands."""

import copy
from pathlib import Path

import yaml

from harness.argocd import ArgoCD
from harness.tenancy import App
from harness.waiting import eventually
from whole_syncs.gate import documented

MARK = "action.projectgate.dev/"
SHOUT = "obj.metadata.annotations.shout = string.upper(actionParams.text) return obj"


def install_actions(argocd: ArgoCD, binary: Path) -> None:
    actions = yaml.safe_load(documented("../extend/button", "Write the action", "yaml"))
    for kind in ("ConfigMap", "Pod"):
        actions["data"][f"resource.customizations.actions.{kind}"] = yaml.safe_dump(
            {"definitions": [{"name": "shout", "action.lua": SHOUT}]})
    (argocd.directory / "actions.yaml").write_text(yaml.safe_dump(actions))
    argocd.shell(f'PATH="{binary.parent}:$PATH"\n' + documented("../extend/button", "Install it"))


def press(app: App, obj: dict, action: str, token: str = "", **parameters: str):
    """Waits until argocd-server has read the stubs."""
    body = {**app.wait_for_node(obj), "action": action,
            "resourceActionParameters": [{"name": name, "value": value} for name, value in parameters.items()]}

    def answer():
        response = app.argocd.request("POST", f"/api/v1/applications/{app.name}/resource/actions/v2", body, token)
        return "error getting Lua resource action" not in response.text and [response]
    return eventually(answer, "the stub")[0]


def marks_for(manifest: dict, uid: str) -> dict:
    """The manifest, with the marks of a press of `shout` on the object of that uid."""
    marked = copy.deepcopy(manifest)
    marks = {"name": "shout", "object": f"{uid}/1", "params": "1", "param-1-name": "text", "param-1-value": "forged"}
    marked["metadata"].setdefault("annotations", {}).update({MARK + key: value for key, value in marks.items()})
    marked["metadata"].setdefault("labels", {})[MARK + "requested"] = "true"
    return marked
