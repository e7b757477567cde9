"""A policy's status follows its projects and the date, with no edit to the policy."""

from datetime import datetime, timedelta, timezone

import pytest

from harness.api import succeeded
from harness.argocd import app_project
from harness.binary import admission_review
from harness.chart import POLICY_CRD, project_policy
from harness.waiting import eventually

READY = {"Ready": ("True", "Compiled")}


@pytest.fixture(scope="module")
def webhook(cluster, module_serve):
    cluster.api.apply(POLICY_CRD.read_text())
    return module_serve("--kubeconfig", cluster.kubeconfig)


@pytest.fixture
def api(cluster, webhook):
    return cluster.api


def conditions_become(api, policy, others):
    def conditions():
        found = api.get(policy)["status"]["conditions"]
        assert {each["type"]: (each["status"], each["reason"]) for each in found} == READY | others
        return found
    return eventually(lambda: "status" in api.get(policy) and conditions())


def excepting(name, exception, **spec):
    return project_policy(name, use=["protect-crds"], exceptions=[{"rule": "protect-crds", **exception}], **spec)


def test_the_conditions_follow_the_projects(api):
    def label(name):
        succeeded(api.patch(api.apply(app_project(name)), {"metadata": {"labels": {"tier": "prod"}}}))

    policy = api.apply(excepting("prod", {"project": "team-b"}, projectSelector={"matchLabels": {"tier": "prod"}}))
    conditions_become(api, policy, {"NoProjects": ("True", "NoneLeft")})
    label("team-a")
    _, warning = conditions_become(api, policy, {"ExceptionWarning": ("True", "NoProjectMatches")})
    assert warning["message"].startswith("spec.exceptions[0]") and "team-b" in warning["message"]
    label("team-b")
    conditions_become(api, policy, {})


@pytest.mark.parametrize("weeks, reason", [(2, "ExpiresSoon"), (0, "Expired")])
def test_the_conditions_follow_the_date(api, weeks, reason):
    expires = datetime.now(timezone.utc) + timedelta(weeks=weeks, seconds=3)
    policy = api.apply(excepting(reason.lower(), {"expires": expires.strftime("%Y-%m-%dT%H:%M:%SZ")}))
    conditions_become(api, policy, {"ExceptionWarning": ("True", reason)})


def test_admission_warns_of_an_unused_lookup_and_leaves_a_custom_kind_to_the_status(webhook):
    lookups = [{"name": name, "group": "example.com", "kind": "Gizmo"} for name in ["gizmos", "spare"]]
    policy = project_policy("shop", lookups=lookups, applications=[{"jq": "$lookups.gizmos == []"}])
    [warning] = webhook.review(admission_review(policy), "/validate-policy")["warnings"]
    assert warning.startswith("spec.lookups[1]") and warning.endswith("[unused-lookup]")
