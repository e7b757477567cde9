"""Lookups, context variables, workloads, the choice of projects and existing violations, through `check`."""

import json
import re
from pathlib import Path

import pytest
import yaml

from harness.api import ref
from harness.check import policy, project, results_of

SECTIONS = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text())
CASES = {f"{section}: {name}": case for section, cases in SECTIONS.items() if section != "parts"
         for name, case in cases.items()}


def first_findings(run):
    return ["{rule} {outcome} {mode}".format(**each).removesuffix(" enforce") for each in results_of(run)[0]["findings"]]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(check, case):
    case = json.loads(json.dumps(case))  # without anchors
    policies = [project("shop", {"labels": {"tier": "gold"}}, **case.get("project", {})),
                policy(**case.get("policy", {})), *case.get("beside", [])]
    flags = [word for key in ("old", "inventory") if key in case for word in (f"--{key}", check.write(f"{key}.yaml", case[key]))]
    run = check(policies, case.get("object"), *case.get("flags", []), *flags)
    if "refused" in case:
        assert run.returncode == 2 and case["refused"] in run.stderr and re.search(r"policy\.yaml:\d+", run.stderr), run.stderr
    else:
        assert first_findings(run) == case["findings"], run.stdout
        assert case.get("says", "") in run.stdout + run.stderr


@pytest.mark.parametrize("use, modes", [
    ([{"name": "pod-security-restricted", "mode": "warn"}], {"warn"}),
    ([{"name": "pod-security-restricted", "mode": "warn"}, "pod-security-baseline"], {"warn", "enforce"}),
    (["pod-security-restricted", {"name": "pod-security-baseline", "mode": "audit"}], {"enforce", "audit"})])
def test_a_set_passes_its_mode_to_the_sets_it_uses_unless_the_policy_lists_those(check, use, modes):
    pod = ref("v1", "Pod", "web", "shop", spec={"hostPID": True, "containers": [{"name": "web", "image": "web:1"}]})
    [result] = results_of(check([project(), policy(use=use)], pod))
    assert {finding["mode"] for finding in result["findings"]} == modes


@pytest.mark.parametrize("count, size, findings", [(10_000, 1, []), (10_001, 1, ["sized error"]), (5, 1 << 20, ["sized error"])])
def test_a_lookup_past_its_limit_is_an_error(check, count, size, findings):
    maps = [ref("v1", "ConfigMap", f"m{number}", "shop", data={"a": "x" * size}) for number in range(count)]
    inventory = check.write("inventory.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": maps}))
    lookup = {"name": "maps", "group": "", "kind": "ConfigMap"}
    rule = {"group": "", "kind": "ConfigMap", "validation": [{"name": "sized", "jq": '$lookups.maps[0].data.a != ""'}]}
    run = check([project(), policy(lookups=[lookup], require=[rule])], None, "--inventory", inventory)
    assert first_findings(run) == findings
    assert ("narrow it with a key" in run.stdout) == bool(findings)


def test_an_unquoted_exclusion_is_refused(check):
    run = check(yaml.safe_dump(project()) + "---\n" + yaml.safe_dump(policy()).replace(
        "spec: {}", "spec:\n  projects:\n    - '*'\n    - !shop\n"))
    assert run.returncode == 2 and "quote" in run.stderr, run.stderr


@pytest.mark.parametrize("text, is_empty", [("", True), ("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}", False)])
def test_an_empty_inventory_is_noted(check, text, is_empty):
    run = check([project(), policy()], None, "--inventory", check.write("inventory.yaml", text))
    assert run.returncode == 0 and ("--inventory holds no object" in run.stderr) == is_empty


def test_past_its_memory_a_lookup_fails_the_largest_namespace_alone(check):
    maps = [ref("v1", "ConfigMap", f"m{number}", "mall", data={"a": "x" * 1_000_000}) for number in range(66)]
    maps += [ref("v1", "ConfigMap", f"m{number}", "shop", data={"a": "y" * 1_000_000}) for number in range(3)]
    inventories = [word for half in (0, 1) for word in ("--inventory", check.write(
        f"{half}.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": maps[35 * half:][:35]})))]
    rule = {"group": "", "kind": "ConfigMap", "validation": [{"name": "sized", "jq": 'all($lookups.maps[]; .data.a != "")'}]}
    policies = [project(), policy(lookups=[{"name": "maps", "group": "", "kind": "ConfigMap"}], require=[rule])]
    run = check(policies, [ref("v1", "ConfigMap", "new", name) for name in ("shop", "mall")], *inventories)
    assert [result["allowed"] for result in results_of(run)] == [True, False] and "limit of 64 MiB" in run.stdout
