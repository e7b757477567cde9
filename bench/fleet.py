"""The projects, policies and Applications, as files for projectgate and as data for OPA."""

import copy
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench import WORKLOAD
from bench.objects import Object, compact
from harness.api import ref
from harness.argocd import app_project, application
from harness.tenants import replace_file

POLICY: Object = yaml.safe_load((WORKLOAD / "policy.yaml").read_text())
APPS_PER_PROJECT = 10
RESOURCES = [("apps", "Deployment"), ("", "Service"), ("", "ConfigMap"), ("", "ServiceAccount"),
             ("networking.k8s.io", "Ingress")]


def policy(project: str, variant: str = "") -> Object:
    """Policies of different variants mean the same, but share the text of no Deployment rule."""
    spec = copy.deepcopy(POLICY)
    for validation in spec["require"][0]["validation"] if variant else []:
        validation["jq"] = f'({validation["jq"]}) or .metadata.name == "legacy-{variant}"'
    return ref("projectgate.dev/v1alpha1", "ProjectPolicy", project, "argocd", spec=spec)


def synced_application(project: str, index: int) -> Object:
    """The first Application of each project owns what is written, and is in the middle of a sync."""
    app = application(f"{project}-app-{index}", project, f"https://git.example.com/{project}/deploy.git", f"app-{index}")
    revision = f"{index:040x}"
    resources = [{"group": group, "version": "v1", "kind": kind, "namespace": project, "status": "Synced",
                  "name": f"service-{index}" if index else "web"} for group, kind in RESOURCES]
    if (project, index) == ("team-0", 0):
        resources += [{"group": "apiextensions.k8s.io", "version": "v1", "kind": "CustomResourceDefinition",
                       "name": f"widgets.{group}"} for group in ("team-0.example.com", "argoproj.io")]
    app["status"] = {"health": {"status": "Healthy"}, "resources": resources, "sync": {
        "status": "Synced", "revision": revision,
        "comparedTo": {"source": app["spec"]["source"], "destination": app["spec"]["destination"]}}}
    return app | ({} if index else {"operation": {"sync": {"revision": revision}}})


@dataclass
class Fleet:
    folder: Path  # a file per project
    data: Path  # the same objects, by kind and name
    projects: list[str]

    def write(self, project: str, variant: str = "") -> list[Object]:
        documents = [app_project(project, destinations=[{"server": "*", "namespace": project}]), policy(project, variant),
                     *(synced_application(project, index) for index in range(APPS_PER_PROJECT))]
        replace_file(self.folder / f"{project}.json", documents)
        return documents


def make_fleet(scratch: Path, size: int, distinct_rules: bool = False) -> Fleet:
    name = f"fleet-{size}{'-distinct' if distinct_rules else ''}"
    fleet = Fleet(scratch / name, scratch / f"{name}.json", [f"team-{index}" for index in range(size)])
    fleet.folder.mkdir(exist_ok=True)
    documents = [each for project in fleet.projects for each in fleet.write(project, project if distinct_rules else "")]
    fleet.data.write_text(compact({
        key: {each["metadata"]["name"]: each for each in documents if each["kind"] == kind}
        for key, kind in [("projects", "AppProject"), ("policies", "ProjectPolicy"), ("applications", "Application")]}))
    return fleet
