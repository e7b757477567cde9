"""What `explain` shows of the variables, of a Scale's workload, and of an entry on workloads that misses."""

import pytest

from harness.api import ref
from harness.check import policy, project

TEMPLATE = {"spec": {"containers": [{"name": "web", "image": "web:1"}]}}
WEB = ref("apps/v1", "Deployment", "web", "shop", spec={"replicas": 1, "template": TEMPLATE})
CLUSTER = [WEB, ref("v1", "Namespace", "shop") | {"metadata": {"name": "shop", "labels": {"tier": "prod"}}},
           ref("v1", "ConfigMap", "one", "shop", data={"size": "1"}), ref("v1", "ConfigMap", "two", "shop")]
SETTINGS = [{"name": "settings", "group": "", "kind": "ConfigMap"}]


@pytest.fixture
def explain(projectgate, check):
    def lines(manifests, rules, *flags, selector=None, **spec):
        entry = (selector or {"selects": "workloads"}) | {"validation": [{"jq": rule} for rule in rules]}
        policies = check.write("policy.yaml", [project(description="ours"), policy(require=[entry], **spec)])
        result = projectgate("explain", "-p", policies, "--inventory", check.write("cluster.yaml", CLUSTER), *flags,
                             check.write("app.yaml", manifests), cwd=check.folder)
        assert result.returncode in (0, 1), result.stderr
        return [line.strip() for line in result.stdout.splitlines()]
    return lines


def test_the_values_of_the_variables_are_shown(explain):
    lines = explain(WEB, ['$cluster.name == $namespaceObject.metadata.labels.tier', '$appProject.spec.description != ""',
                          "$lookups.settings == []", 'any($lookups.settings[]; .data.size == "2")'],
                    "--server-name", "prod", lookups=SETTINGS)
    assert [line for line in lines if line.startswith("$")] == [
        '$cluster.name = "prod"', '$namespaceObject.metadata.labels.tier = "prod"',
        '$appProject.spec.description = "ours"', "$lookups.settings = (2 objects)",
        '$lookups.settings[]?.data.size = "1",null']
    lines = explain(WEB, ['$lookups.settings | tojson == ""'], lookups=SETTINGS)
    assert "$lookups.settings = (2 objects: shop/one, shop/two)" in lines


def test_a_lookup_that_failed_is_not_shown_as_empty(explain):
    lines = explain(WEB, [".spec.replicas == ($lookups.settings | length)"], lookups=[SETTINGS[0] | {"key": "error"}])
    assert [line for line in lines if " = " in line] == [".spec.replicas = 1"]


def test_a_scale_shows_the_values_of_its_workload(explain):
    scale = ref("autoscaling/v1", "Scale", "web", "shop", spec={"replicas": 7})
    lines = explain(scale, ['.spec.replicas < 5 or all(images; . == "")'], "--operation", "UPDATE")
    assert {".spec.replicas = 7", 'images = "web:1"'} <= set(lines)
    lines = explain(scale, ['.kind == ""'], "--operation", "UPDATE", selector={"group": "*", "kind": "*"})
    assert '.kind = "Scale" in the Scale, "Deployment" in the Deployment' in lines


def test_a_kind_with_a_pod_template_is_a_near_miss_until_it_is_among_the_workloads(explain):
    manifests = [ref("example.com/v1", kind, "resize", "shop", spec={"template": TEMPLATE}) for kind in ["Function", "Task"]]
    lines = explain([*manifests, CLUSTER[-1]], ['all(images; . == "")'],
                    workloads=[{"group": "example.com", "kind": "Function", "podTemplate": ".spec.template"}])
    assert 'images = "web:1"' in lines
    [miss] = [line for line in lines if "does not select it" in line]
    assert "Task" in miss and "add it to the policy's `workloads`" in miss
