"""A real API server stores a ProjectPolicy as it was written."""

import pytest
import yaml

from harness.api import succeeded
from harness.chart import POLICY_CRD, project_policy

SPEC = yaml.safe_load("""
projects: ["team-*", "!team-08"]
projectSelector: {matchLabels: {tier: prod}, matchExpressions: [{key: zone, operator: In, values: [a]}]}
mode: warn
existingViolations: allow
use: [pinned-images, {name: resource-limits, mode: audit}]
lookups: [{name: rivals, group: networking.k8s.io, kind: Ingress, scope: cluster, key: ".spec.rules[]?.host"}]
workloads: [{group: serving.knative.dev, kind: Service, podTemplate: .spec.template}]
applications: [{name: own-project, jq: '.spec.project != "default"', message: Stay.}]
require: [{selects: workloads, operations: ["*"], validation: [{jq: "true"}]}]
""")


def test_every_field_is_kept_and_so_is_a_blank_or_misspelt_one(cluster):
    cluster.api.apply(POLICY_CRD.read_text())
    for changes in [{}, {"projectSelector": None}, {"projectSelector": {"matchLabels": None, "matchExpressions": None}},
                    {"projectSelector": {"matchLabels": {"tier": None}, "matchLabel": {}}}, {"applications": None},
                    {"use": [{"name": "pinned-images", "mod": "warn"}]},
                    {"lookups": [SPEC["lookups"][0] | {"key": None, "keys": "."}]}]:
        policy = project_policy("kept", **SPEC | changes)
        assert succeeded(cluster.api.create(policy, fieldValidation="Strict", dryRun="All"))["spec"] == SPEC | changes
    for changes in [{"require": [{"kind": "Pod"}]}, {"use": [{"mode": "warn"}]}, {"existingViolations": "warn"}]:
        with pytest.raises(AssertionError, match=f"spec.{next(iter(changes))}"):
            succeeded(cluster.api.create(project_policy("refused", **SPEC | changes), dryRun="All"))
