"""Makes ApplicationSets from the short form of the case tables, and expands them with appset_driver."""

import json
from pathlib import Path

import yaml

from harness.api import ref
from harness.argocd import ARGOPROJ, IN_CLUSTER
from harness.binary import BINARY
from harness.programs import fail_on_crash, require_programs, run

CREDENTIAL = "marker-of-a-cluster-token"


def read_cases(name: str, url: str = "REPOSITORY") -> dict:
    return yaml.safe_load(Path(__file__).with_name(name).read_text().replace("REPOSITORY", url))


def application_set(generators, name="app", show=(), go=False, missingkey="", metadata=None, spec=None, **more):
    """`name`, `metadata` and `spec` go into the template, and each of `show` into an annotation."""
    template = {
        "metadata": {"name": name, "annotations": {f"shown-{i}": f"<{text}>" for i, text in enumerate(show)},
                     **(metadata or {})},
        "spec": {"project": "fleet", "source": {"repoURL": "file:///none", "path": "base", "targetRevision": "main"},
                 "destination": {"server": IN_CLUSTER, "namespace": "fleet"}, **(spec or {})}}
    options = {"goTemplateOptions": [f"missingkey={missingkey}"]} if missingkey else {}
    return ref(ARGOPROJ, "ApplicationSet", "fleet", "argocd",
               spec={"goTemplate": go, "generators": generators, "template": template, **options, **more})


def set_of(case: dict) -> dict:
    return application_set(**{key: value for key, value in case.items() if key not in ("makes", "refused")})


def cluster_secret(name, server, labels=None, annotations=None, **data):
    secret = ref("v1", "Secret", "cluster-" + name.lower().replace("_", "-"), "argocd", stringData={
        "name": name, "server": server, "config": json.dumps({"bearerToken": CREDENTIAL}), **data})
    secret["metadata"].update(labels={"argocd.argoproj.io/secret-type": "cluster", **(labels or {})},
                              annotations=annotations or {})
    return secret


def expand(*cases: dict, env: dict | None = None) -> list[dict]:
    """For each case, an `error`, or the `applications`, `warnings` and `reads`."""
    require_programs("helm", "git")
    driver = BINARY.with_name("appset_driver")
    assert driver.exists(), f"{driver} is missing: build the target unit_tests"
    result = run(driver, stdin=json.dumps({"cases": cases}), check=False, env=env)
    fail_on_crash("appset_driver", result.returncode, result.stderr)
    return json.loads(result.stdout)


def names_in(answer: dict) -> list[str]:
    assert "error" not in answer, answer["error"]
    return sorted(app["metadata"]["name"] for app in answer["applications"])
