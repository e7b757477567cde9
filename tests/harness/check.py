"""`projectgate check` on files that it writes into a folder."""

import json
import subprocess
from pathlib import Path
from typing import Any

import yaml

from harness.binary import run_projectgate

CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "tuning", "namespace": "shop"},
              "data": {"colour": "red"}}


def project(name: str = "shop", metadata: dict | None = None, /, **spec: Any) -> dict:
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": name, **(metadata or {})},
            "spec": {"destinations": [{"server": "*", "namespace": "shop*"}], **spec}}


def policy(name: str = "shop", /, **spec: Any) -> dict:
    return {"apiVersion": "projectgate.dev/v1alpha1", "kind": "ProjectPolicy", "metadata": {"name": name}, "spec": spec}


def requiring(*rules: str, **spec: Any) -> list[dict]:
    """A project, and a policy that requires each rule of every object. The rules are named r0, r1..."""
    validations = [{"name": f"r{number}", "jq": rule} for number, rule in enumerate(rules)]
    return [project(), policy(require=[{"group": "*", "kind": "*", "validation": validations}], **spec)]


def results_of(run: subprocess.CompletedProcess[str]) -> list[dict]:
    assert run.returncode in (0, 1), run.stderr
    results = json.loads(run.stdout)["results"]
    assert run.returncode == (0 if all(result["allowed"] for result in results) else 1)
    return results


def findings_of(run: subprocess.CompletedProcess[str]) -> list[str]:
    """Each as "rule outcome", followed by its mode unless that is enforce."""
    return ["{rule} {outcome} {mode}".format(**finding).removesuffix(" enforce")
            for result in results_of(run) for finding in result["findings"]]


class Check:
    def __init__(self, folder: Path):
        self.folder = folder

    def write(self, name: str, content: Any) -> str:
        """`content` is bytes, text, an object or a list of objects."""
        if not isinstance(content, (str, bytes)):
            content = yaml.safe_dump_all(content if isinstance(content, list) else [content])
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
        return run_projectgate("check", *arguments, cwd=self.folder, **options)

    def __call__(self, policies: Any, manifests: Any = None, *flags: str,
                 output: str = "json") -> subprocess.CompletedProcess[str]:
        manifests = CONFIG_MAP if manifests is None else manifests
        return self.run("-p", self.write("policy.yaml", policies), "-o", output, *flags, self.write("app.yaml", manifests))
