"""The rows for `audit`, which needs a cluster, of the tables on users and on misplaced policies."""

import pytest

from harness.chart import POLICY_CRD
from harness.tenants import replace_file
from probes import ACTORS, OLD, answer_of, flags_for, probe, shop, stock_actor, warns_of, web


@pytest.fixture(scope="module")
def audit(projectgate, cluster, tmp_path_factory):
    """One Argo CD in argocd and one in gitops manage the object, each with a probe named after its namespace."""
    cluster.api.apply(POLICY_CRD.read_text())
    cluster.api.namespaces("shop", "gitops")
    cluster.api.apply(OLD, *(each for home in ("argocd", "gitops") for each in (shop(home), probe(home, home), web(home))))

    def run_audit(*flags, proposed=None):
        if proposed:
            flags += ("-p", replace_file(tmp_path_factory.mktemp("proposed") / "all.json", proposed))
        return answer_of("audit", "--kubeconfig", cluster.kubeconfig, "-o", "json", *flags)
    return run_audit


@pytest.mark.parametrize("flags, namespace", [([], "argocd"), (["--argocd-namespace", "gitops"], "gitops")])
def test_the_default_user_is_the_controller_in_argo_cds_namespace(audit, flags, namespace):
    answer = audit(*flags)
    assert (answer.policies, answer.app, answer.actor) == ({namespace}, "web", stock_actor("audit", namespace))


@pytest.mark.parametrize("user, groups, expected", ACTORS.values(), ids=ACTORS)
def test_groups_follow_the_user_unless_they_are_given(audit, user, groups, expected):
    assert audit(*flags_for(user, groups)).actor == (user or stock_actor("audit", "argocd")[0], expected)


@pytest.mark.parametrize("home, loads", [("argocd", True), ("", True), ("tenant-ns", False)])
def test_a_misplaced_proposal_is_left_out_with_a_warning(audit, home, loads):
    answer = audit(proposed=[shop("argocd"), probe(home)])
    assert answer.policies == ({"argocd", "probe"} if loads else {"argocd"})
    assert warns_of(answer.warnings, "ProjectPolicy", home) != loads, answer


def test_a_misplaced_proposal_does_not_replace_its_namesake_in_the_cluster(audit):
    emptied = probe("tenant-ns", "argocd") | {"spec": {}}
    assert audit(proposed=[shop("argocd"), emptied]).policies == {"argocd"}


def test_audit_does_not_take_argo_cds_namespace_from_the_proposal(audit):
    answer = audit(proposed=[shop("gitops"), probe("gitops")])
    assert (answer.policies, answer.actor) == ({"argocd", "probe"}, stock_actor("audit", "argocd"))
    assert warns_of(answer.warnings, "AppProject", "gitops"), answer
