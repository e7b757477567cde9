"""decide(), through `check`."""

from pathlib import Path

import pytest
import yaml

from harness.check import CONFIG_MAP, findings_of, policy, project, results_of

CASES = yaml.safe_load(Path(__file__).with_name("verdict_cases.yaml").read_text())["cases"]
PROD = "https://prod.example"
BOTH = ["--server", PROD, "--server-name", "prod"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_verdict(check, case):
    policies = [project(**case.get("project", {})), *([policy(**case["policy"])] if "policy" in case else [])]
    old = ["--old", check.write("old.yaml", case["old"])] if "old" in case else []
    run = check(policies, case.get("object"), *case.get("flags", []), *old)
    assert findings_of(run) == case["findings"]
    assert run.returncode == any(finding.endswith(("fail", "error")) for finding in case["findings"])


def test_every_policy_that_covers_a_project_must_allow(check):
    policies = [policy(name, projects=["shop"], params={"colour": name}, require=[
        {"group": "", "kind": "*", "validation": [{"jq": ".data.colour == $params.colour"}]}]) for name in ("red", "blue")]
    [result] = results_of(check([project(), *policies]))
    assert [(each["project"], each["policy"], each["rule"]) for each in result["findings"]] == [
        ("shop", "ProjectPolicy/blue", "spec.require[0].validation[0]")]


@pytest.mark.parametrize("destinations, flags, allowed", [
    ("[{server: '*', namespace: 's{hop,tore}'}]", BOTH, True),
    ("[{server: '*', namespace: other}]", BOTH, False),
    ("[{server: 'https://*.example', namespace: shop}]", BOTH, True),
    ("[{name: prod, namespace: shop}]", BOTH, True),
    ("[{name: test, server: 'https://test.example', namespace: shop}]", BOTH, False),
    ("[{name: prod, namespace: other}, {name: test, namespace: shop}]", BOTH, False),
    ("[{server: '*', namespace: '!kube-system'}]", BOTH, True),
    ("[{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}]", BOTH, False),
    ("[{server: '*', namespace: '*'}, {server: '!https://prod.*', namespace: '*'}]", BOTH, False),
    # Argo CD's oddities: what a denial shuts out depends on the field that it stands in.
    ("[{server: '*', namespace: '*'}, {server: '!https://prod.*', namespace: other}]", BOTH, True),
    ("[{server: '*', namespace: '*'}, {name: '!prod', namespace: other}]", BOTH, False),
    ("[{server: '*', namespace: '*'}, {name: prod, namespace: '!shop'}]", BOTH, True),
    # Half of the cluster is known.
    ("[{server: '*', namespace: shop}]", ["--server-name", "prod"], True),
    ("[{name: '*', namespace: shop}]", ["--server", PROD], True),
    ("[{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}]", ["--server-name", "prod"], False),
    ("[{server: '*', namespace: '*'}, {name: '!prod', namespace: '*'}]", ["--server", PROD], False),
    ("[{server: 'https://prod.example', namespace: shop}]", ["--server", PROD + "/"], True),
    ("[{name: in-cluster, namespace: shop}]", ["--server", "https://kubernetes.default.svc"], True),
    ("[{server: 'https://kubernetes.default.svc', namespace: shop}]", ["--server-name", "in-cluster"], True),
    # None of it is.
    ("[{name: prod, namespace: other}, {name: test, namespace: shop}]", [], True),
    ("[{name: '{prod,test}', namespace: shop}]", [], True),
    ("[{server: 'https://prod-[12].example', namespace: shop}]", [], True),
    ("[{server: '!https://kubernetes.default.svc', namespace: shop}]", [], True),
    ("[{server: '*', namespace: '*'}, {server: '*', namespace: '!shop'}]", [], False),
])
def test_destinations_are_judged_as_argo_cd_does(check, destinations, flags, allowed):
    run = check(project(destinations=yaml.safe_load(destinations)), None, *flags)
    assert findings_of(run) == ([] if allowed else ["destinations fail"])


def test_a_denial_says_which_half_of_the_cluster_is_missing(check):
    run = check(project(destinations=[{"server": PROD, "namespace": "shop"}]), None, "--server-name", "prod")
    assert run.returncode == 1 and "the cluster's URL, which projectgate was not given" in run.stdout


def settings(global_projects):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm"},
            "data": {"globalProjects": global_projects}}


@pytest.mark.parametrize("selector, applies", [
    ("{}", True),
    ("{matchLabels: {tier: gold}}", True),
    ("{matchLabels: {tier: gold, zone: a}}", False),
    ("{matchLabels: {paid: true}}", True),
    ("{matchLabels: {paid: false}}", False),
    ("{matchExpressions: [{key: paid, operator: In, values: [true]}]}", True),
    ("{matchExpressions: [{key: tier, operator: NotIn, values: [gold]}]}", False),
    ("{matchExpressions: [{key: zone, operator: NotIn, values: [a]}, {key: tier, operator: Exists}]}", True),
    ("{matchExpressions: [{key: tier, operator: DoesNotExist}]}", False),
    ("{matchExpressions: [{key: zone, operator: Near}]}", False),
])
def test_a_global_project_adds_its_lists_where_its_selector_matches(check, selector, applies):
    policies = [project("shop", {"labels": {"tier": "gold", "paid": "true"}}),
                project("base", namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}]),
                settings(f"- {{projectName: base, labelSelector: {selector}}}")]
    assert findings_of(check(policies, None, "--project", "shop")) == [
        "base:spec.namespaceResourceBlacklist[0] fail"] * applies


@pytest.mark.parametrize("whitelist, findings", [
    ([], []), ([{"group": "apps", "kind": "*"}], ["namespaceResourceWhitelist fail"])])
def test_a_global_project_adds_destinations_and_only_a_whitelist_with_entries(check, whitelist, findings):
    policies = [project(destinations=[]), project("base", namespaceResourceWhitelist=whitelist),
                settings("- projectName: base")]
    assert findings_of(check(policies, CONFIG_MAP, "--project", "shop")) == findings
