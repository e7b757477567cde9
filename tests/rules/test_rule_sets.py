import json

import pytest
import yaml

from harness import ROOT

RULE_SETS = sorted(path.name.split(".")[0] for path in (ROOT / "rules").glob("*.rules.yaml"))
POD = {"spec": {"hostPID": True, "containers": [{"name": "web", "image": "example.org/web"}]}}
WORKLOADS = [
    ("v1", "Pod", POD),
    ("v1", "PodTemplate", {"template": POD}),
    ("batch/v1", "CronJob", {"spec": {"jobTemplate": {"spec": {"template": POD}}}}),
    *((version, kind, {"spec": {"template": POD}}) for version, kind in [
        ("v1", "ReplicationController"), ("apps/v1", "Deployment"), ("apps/v1", "ReplicaSet"), ("apps/v1", "DaemonSet"),
        ("apps/v1", "StatefulSet"), ("batch/v1", "Job"), ("argoproj.io/v1alpha1", "Rollout")]),
    ("example.com/v1", "Function", {"spec": {"runtime": {"pod": POD}}}),
]


def all_sets_suite(cases):
    spec = {"use": RULE_SETS, "workloads": [{"group": "example.com", "kind": "Function", "podTemplate": ".spec.runtime.pod"}],
            "params": {"registries": "ghcr.io", "domains": "example.com", "requiredLabels": [], "requiredPodLabels": "app"}}
    policy = {"apiVersion": "projectgate.dev/v1alpha1", "kind": "ProjectPolicy", "metadata": {"name": "a"}, "spec": spec}
    return json.dumps({"apiVersion": policy["apiVersion"], "kind": "PolicyTest", "project": "a", "policies": [policy],
                       "inventory": [], "cases": cases})


@pytest.mark.parametrize("name", RULE_SETS)
def test_the_suite_passes_and_makes_every_rule_object(projectgate, name):
    suite = ROOT / "rules" / f"{name}.test.yaml"
    assert all(document["covers"] == [name] for document in yaml.safe_load_all(suite.read_text()))
    projectgate("test", "--strict", suite, check=True)


def test_the_sets_together_judge_every_workload_and_pass_over_other_kinds(projectgate):
    def manifest(version, kind, fields):
        return {"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, **fields}

    rules = ["baseline-host-namespaces", "restricted-privilege-escalation", "restricted-non-root", "restricted-seccomp",
             "restricted-capabilities", "image-registry", "image-pinned", "limits-set", "pod-labels-set"]
    cases = [{"name": workload[1], "object": manifest(*workload), "expect": "deny", "rules": rules}
             for workload in WORKLOADS]
    cases += [{"name": kind, "object": manifest(version, kind, {}), "expect": "allow"} for version, kind in
              [("apps/v1", "ControllerRevision"), ("v1", "Service"), ("batch.volcano.sh/v1alpha1", "Job")]]
    projectgate("test", "-", stdin=all_sets_suite(cases), check=True)


def test_the_sets_keep_none_of_the_bulk_of_what_they_look_up(projectgate):
    """Whole, the objects of either kind would be over the limit on what a lookup gives a rule, which is an error."""
    def bulky(version, kind, namespace, **spec):
        return [{"apiVersion": version, "kind": kind, "spec": {**spec, "more": "x" * 900_000},
                 "metadata": {"name": f"copy-{number}", "namespace": namespace}} for number in range(5)]

    rules = [{"host": "shop.example.com"}]
    cases = [{"name": "hosts", "inventory": bulky("networking.k8s.io/v1", "Ingress", "other", rules=rules),
              "object": {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": {"name": "web"},
                         "spec": {"rules": rules}}, "expect": "deny", "rules": ["host-not-taken"]},
             {"name": "budgets", "inventory": bulky("policy/v1", "PodDisruptionBudget", "default"),
              "object": {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
                         "spec": {"replicas": 2, "template": POD}}, "expect": "deny", "message": "Add a PodDisruptionBudget"}]
    projectgate("test", "-", stdin=all_sets_suite(cases), check=True)
