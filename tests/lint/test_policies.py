"""What lint says of workloads, lookups, variables, API versions, projects and exceptions."""

import json
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
import yaml

from harness.api import ref
from harness.check import policy, project

CASES = {f"{topic} {number}": case
         for topic, cases in yaml.safe_load(Path(__file__).with_name("policy_cases.yaml").read_text()).items()
         for number, case in enumerate(cases)}


def version(name, *fields, served=True):
    spec = {"type": "object", "properties": {field: {} for field in ["pod", *fields]}}
    return {"name": name, "served": served, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}}


GADGETS = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gadgets.example.com", spec={
    "group": "example.com", "scope": "Namespaced", "names": {"kind": "Gadget"},
    "versions": [version("v1alpha1", served=False), version("v1beta1", "size"), version("v1", "size", "public")]})


def entry(short):
    if isinstance(short, dict):
        return short
    selector, *rules = short
    selects = {"selects": selector} if selector == "workloads" else dict(zip(["group", "kind"], selector.split("/")))
    return selects | ({"validation": [{"jq": rule} for rule in rules]} if rules else {})


def spec_of(case):
    if "key" in case:
        case = {"lookups": [{"name": "rivals", "group": "networking.k8s.io", "kind": "Ingress", "key": case["key"]}],
                "require": [["networking.k8s.io/Ingress", "$lookups.rivals == []"]]}
    return {name: list(map(entry, value)) if name == "require" or name.endswith("list") else value
            for name, value in case.items() if name != "says"}


def lint(projectgate, *documents):
    result = projectgate("lint", "--strict", "-p", "-", stdin=yaml.safe_dump_all(documents))
    return result.returncode, result.stdout


@pytest.fixture(scope="module")
def problems(projectgate, tmp_path_factory):
    """Of all cases at once, each in a file of its own."""
    folder = tmp_path_factory.mktemp("policies")
    projects = [project("team-a", {"labels": {"tier": "prod"}}), project("team-b")]
    (folder / "cluster.yaml").write_text(yaml.safe_dump_all([GADGETS, *projects]))
    for number, (name, case) in enumerate(CASES.items()):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(policy(f"case-{number}", **spec_of(case))))
    return json.loads(projectgate("lint", "-p", folder, "-o", "json").stdout)["problems"]


@pytest.mark.parametrize("name", CASES)
def test_a_policy_gets_its_problem_and_no_other(problems, name):
    own = [problem for problem in problems if Path(problem["file"]).stem == name]
    label, _, words = CASES[name].get("says", "").partition(": ")
    assert ["{severity} {code}".format(**problem) for problem in own] == ([label] if label else []), own
    assert all(words in problem["message"] for problem in own), own


def test_an_unknown_kind_is_reported_at_its_line(projectgate):
    text = """\
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {name: shop}
spec:
  lookups:
    - {name: all, group: example.com, kind: Gizmo}
  workloads:
    - {group: example.com, kind: Function, podTemplate: .spec.template}
    - {group: apps, kind: Function, podTemplate: .spec.template}
  applications: [{jq: '$lookups.all == []'}]
"""
    lines = projectgate("lint", "-p", "-", stdin=text).stdout.splitlines()
    assert [line.split(": ")[:3] for line in lines] == [
        ["<stdin>:6", "error", "spec.lookups[0].kind"], ["<stdin>:9", "error", "spec.workloads[1].kind"]]


def test_the_date_and_the_projects_at_hand_do_not_fail_an_exception_under_strict(projectgate):
    def in_days(days):
        return (datetime.now(timezone.utc) + timedelta(days)).strftime("%Y-%m-%dT%H:%M:%SZ")

    exceptions = [{"expires": in_days(13.9)}, {"expires": in_days(14.1)}, {"project": "other"}, {"project": "sh*"}]
    code, output = lint(projectgate, policy(use=["protect-crds"],
                                            exceptions=[each | {"rule": "protect-crds"} for each in exceptions]))
    assert code == 0
    assert [(*line.split(": ")[1:3], line.split()[-1]) for line in output.splitlines()] == [
        ("note", "spec.exceptions[0]", "[expiring-exception]"), ("note", "spec.exceptions[2]", "[unmatched-exception]")]


def test_without_app_projects_only_an_exclusion_of_everything_is_reported(projectgate):
    code, output = lint(projectgate, policy("labelled", projectSelector={"matchLabels": {"tier": "prod"}}),
                        policy("most", projects=["team-*", "!team-a"]), policy("none", projects=["team-a", "!team-*"]))
    assert (code, output.count("\n"), output.count("[no-projects]")) == (1, 1, 1)


def test_an_app_projects_entries_are_judged_with_its_policies(projectgate):
    inline = project(namespaceResourceWhitelist=[entry(["/Pod", ".spec.hostPID != true"]), entry(["batch/Job"])])
    assert "[pods-alone]" in lint(projectgate, inline)[1]
    assert lint(projectgate, inline, policy(require=[entry(["workloads", "podspec.hostPID != true"])])) == (0, "")


@pytest.mark.parametrize("whitelist, named", [("workloads", "Deployment"), ("example.com/Gadget", "write Gadget in")])
def test_a_workload_in_argo_cds_namespace_can_switch_the_gate_off(projectgate, whitelist, named):
    _, output = lint(projectgate, project(destinations=[{"server": "*", "namespace": "argocd"}]), policy(
        workloads=[{"group": "example.com", "kind": "Gadget", "podTemplate": ".spec.pod"}],
        namespaceResourceWhitelist=[entry([whitelist])]))
    assert named in output and output.endswith("[gate-bypass]\n")
