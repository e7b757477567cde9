import re

import pytest
import yaml
from tenant_objects import RESTRICTED, crd, hook, route, with_metadata, workload

from harness import ROOT
from harness.api import ref
from harness.argocd import app_project, application
from harness.check import CONFIG_MAP, policy, project, results_of

LIMITS = {"limits": {"cpu": "1", "memory": "1Gi"}}


@pytest.fixture
def suggest(projectgate, check):
    def run(manifests, *flags, setup=None):
        flags += ("-p", check.write("setup.yaml", setup)) if setup else ("--project", "shop")
        return projectgate("suggest", *flags, check.write("given.yaml", manifests), cwd=check.folder)
    return run


def spec_of(result):
    assert result.returncode == 0, result.stderr
    return yaml.safe_load(result.stdout)["spec"]


def allowed(check, suggestion, manifests, *flags):
    policies = yaml.safe_dump(app_project("shop")) + "---\n" + suggestion.stdout
    return [result["allowed"] for result in results_of(check(policies, manifests, *flags))]


def test_the_page_shows_what_is_printed(projectgate):
    manifests, printed = re.findall(r"^```yaml\n(.*?)^```$", (ROOT / "docs/operate/suggest.md").read_text(), re.M | re.S)
    assert projectgate("suggest", "--project", "shop", "-n", "shop", "-", stdin=manifests).stdout == printed


@pytest.mark.parametrize("manifests, rule_sets, params, comment", [
    ([workload(image="a.io/b/c@sha256:00", securityContext=RESTRICTED, resources=LIMITS)],
     ["pod-security-restricted", "pinned-images", "resource-limits", "allowed-registries"],
     {"registries": ["a.io/b"], "requireDigest": True}, "No kind below has hosts"),
    ([workload(image="a.io/b/c:1", securityContext=RESTRICTED, resources=LIMITS),
      hook(workload("Job", "a.io/b/c/d:1", resources={"limits": {"memory": "1Gi"}}), "PostDelete"),
      hook(workload("Pod", "never.example/applied"), "Skip")],
     ["pod-security-baseline", "pinned-images", "resource-limits", "allowed-registries"],
     {"registries": ["a.io/b"], "requiredLimits": ["memory"]}, "Not pod-security-restricted: Job shop/web breaks"),
    ([workload(image="nginx", securityContext={"privileged": True})], ["allowed-registries"],
     {"registries": ["docker.io/library"]}, "Not pod-security-baseline: Deployment shop/web breaks baseline-privileged."),
    ([route("*.a.example", "b.a.example", "c.example"), ref("rbac.authorization.k8s.io/v1", "Role", "r", "shop"),
      crd("argoproj.io")], ["no-rbac-escalation", "ingress-hosts"],
     {"domains": ["a.example", "c.example"], "crdGroups": ["argoproj.io"]}, "Not protect-crds"),
    ([with_metadata(application("child", "shop"), namespace="shop")], ["app-of-apps"], {}, "deployed by Application shop/child"),
    ([CONFIG_MAP], None, {}, "No kind below has images or hosts"),
], ids=["strictest", "hooks", "privileged", "hosts-rbac-crd", "app-of-apps", "bare"])
def test_the_strictest_rule_sets_that_hold_are_used(suggest, manifests, rule_sets, params, comment):
    result = suggest(manifests)
    spec = spec_of(result)
    assert (spec.get("use"), spec["params"]) == (rule_sets, {"namespaces": ["shop"], **params})
    assert comment in result.stdout


def test_kinds_that_have_no_image_or_host_yet_get_none(suggest, check, projectgate):
    rollout = ref("argoproj.io/v1alpha1", "Rollout", "web", "shop", spec={"workloadRef": {"name": "web"}})
    result = suggest([rollout, route()])
    assert spec_of(result)["params"].items() >= {"registries": [], "domains": []}.items()
    projectgate("lint", "--strict", "-p", "-", stdin=result.stdout, check=True)
    assert allowed(check, result, [rollout, route(), route("a.example")]) == [True, True, False]


def test_what_argocds_ui_writes_is_allowed(suggest, check):
    result = suggest([workload(), workload("CronJob")])
    children = [workload("Pod"), workload("ReplicaSet"), workload("Job")]
    assert allowed(check, result, [*children, workload("Pod", namespace="other")], "--operation", "DELETE") == [
        True, True, True, False]
    owner = [{"apiVersion": "batch/v1", "kind": "CronJob", "name": "web", "uid": "1"}]
    from_action = [with_metadata(workload("Job", image), ownerReferences=owner) for image in ("ghcr.io/acme/web:1", "evil:1")]
    assert allowed(check, result, children + from_action) == [False, False, False, True, False]


def test_the_applications_give_the_project_and_the_namespaces_that_are_created(suggest):
    creating = {"syncPolicy": {"syncOptions": ["CreateNamespace=true"]}}
    setup = [project(), application("a", "shop", namespace="shop-a", **creating), application("b", "shop", namespace="shop-b"),
             application("c", "other", **creating)]
    generated = with_metadata(ref("v1", "Namespace"), generateName="test-")
    spec = spec_of(suggest([with_metadata(CONFIG_MAP, namespace=None), generated], "--app", "b", setup=setup))
    assert spec["params"]["namespaces"] == ["shop-b"]
    assert [entry["name"] for entry in spec["clusterResourceWhitelist"]] == ["shop-a", "test-*"]
    assert spec_of(suggest([CONFIG_MAP], setup=[application("a", "shop")]))["projects"] == ["shop"]


def test_a_kind_of_unknown_scope_passes_whichever_it_has(suggest, check):
    unknown, placed, defined = (ref("a.example/v1", kind, "one") for kind in ("Unknown", "Placed", "Defined"))
    result = suggest([unknown, with_metadata(placed, namespace="shop"), defined, route(kind="HTTPRoute", namespace="")],
                     "-n", "shop", setup=[app_project("shop"), crd("a.example", "Defined", "Cluster")])
    spec = spec_of(result)
    assert [entry["kind"] for entry in spec["namespaceResourceWhitelist"]] == ["Placed", "Unknown", "HTTPRoute"]
    assert [entry["kind"] for entry in spec["clusterResourceWhitelist"]] == ["Defined", "Unknown"]
    assert allowed(check, result, [unknown, crd("a.example", "Unknown", "Cluster")])[0]
    assert allowed(check, result, [unknown], "-n", "shop") == [True]


def test_what_exists_already_is_neither_replaced_nor_overlooked(suggest):
    lookups = [{"name": "widgets", "group": "a.example", "kind": "Widget"}]
    setup = [project("shop", {"namespace": "gitops"}), policy(namespaceResourceWhitelist=[], lookups=lookups)]
    result = suggest([with_metadata(CONFIG_MAP, namespace="astray")], setup=setup)
    assert yaml.safe_load(result.stdout)["metadata"] == {"name": "shop-suggested", "namespace": "gitops"}
    assert "the AppProject has findings on ConfigMap astray/tuning" in result.stderr
    assert "can switch the gate off" in suggest([CONFIG_MAP], setup=[app_project("shop")]).stderr
    assert suggest([CONFIG_MAP]).stderr == ""


def test_a_kind_that_lint_does_not_know_is_a_warning(suggest):
    result = suggest([ref("apps/v1", "Deploymnt", "web")])
    assert result.returncode == 0 and 'has no kind "Deploymnt"' in result.stderr


@pytest.mark.parametrize("manifests, flags, words", [
    ("# The chart is switched off.\n", ["--project", "shop"], "nothing to learn from"),
    ([hook(CONFIG_MAP, "Skip")], ["--project", "shop"], "nothing to learn from"),
    (None, ["--project", "shop"], "nothing to learn from"),
    ([CONFIG_MAP], [], "pass --project"),
    ([CONFIG_MAP], ["--project", "team-*"], "name one project"),
    ([workload(image="nginx:")], ["--project", "shop"], "<stdin>:1: no rule could judge Deployment shop/web"),
    ([route(5)], ["--project", "shop"], "no rule could judge Ingress shop/web"),
    ([crd("")], ["--project", "shop"], "spec.group is missing"),
    ([ref("a.example/v1", "{A,B}", "one")], ["--project", "shop"], "lint refuses"),
])
def test_bad_input_is_exit_2_and_no_policy(projectgate, manifests, flags, words):
    stdin = yaml.safe_dump_all(manifests) if isinstance(manifests, list) else manifests
    result = projectgate("suggest", *flags, *(["-"] if manifests else []), stdin=stdin)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
