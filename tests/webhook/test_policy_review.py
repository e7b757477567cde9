"""The second webhook, called by a real API server."""

import re

import pytest
import yaml

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import admission_review
from harness.chart import CHART, POLICY_CRD, project_policy
from harness.tenancy import crd
from harness.waiting import eventually

REQUIRED = {"projectgate.dev/inline-rules": "required"}


def entries(*rules):
    return [{"group": "apps", "kind": "Deployment", "validation": [{"jq": jq}]} for jq in rules]


def inline_project(name, *rules, **metadata):
    project = app_project(name, namespaceResourceWhitelist=entries(*rules))
    project["metadata"] |= metadata
    return project


@pytest.fixture(scope="module")
def api(cluster, module_serve, certificate):
    """Objects whose names start with `broken` got in before the webhook was registered."""
    api = cluster.api
    api.apply(POLICY_CRD.read_text())
    succeeded(api.patch(ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "appprojects.argoproj.io"),
                        yaml.safe_load((CHART / "files/appproject-crd-patch.yaml").read_text())))
    eventually(lambda: api.apply(inline_project("broken", "nonesuch", finalizers=["example.com/a", "example.com/b"])))
    api.apply(project_policy("broken", require=entries("first_fault", "second_fault")))
    webhook = module_serve("--kubeconfig", cluster.kubeconfig, *certificate.flags)
    cluster.register_webhook(webhook.url + "/validate-policy", certificate.cert, matchConditions=[], rules=[{
        "apiGroups": ["argoproj.io", "projectgate.dev"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["*"]}])
    return api


def assert_refused(response, *causes):
    assert response.status == 403 and all(cause in response.message for cause in causes), response.text


def test_a_policy_is_admitted_only_if_it_compiles(api):
    succeeded(api.create(project_policy("good", require=entries(".spec.replicas < 5"))))
    assert_refused(api.create(project_policy("bad", require=entries("true", ".spec | (", "nonesuch"))),
                   "spec.require[1].validation[0]", "spec.require[2].validation[0]")
    assert_refused(api.create(project_policy("typo", requires=[])), "requires")
    assert_refused(api.patch(project_policy("good"), {"spec": {"require": entries("nonesuch")}}), "nonesuch")


def test_a_project_is_admitted_only_if_it_compiles(api):
    succeeded(api.create(app_project("stock")))
    succeeded(api.create(inline_project("good", "true")))
    assert_refused(api.create(inline_project("bad", "nonesuch")), "namespaceResourceWhitelist[0]", "nonesuch")


def test_required_inline_rules_cannot_be_stripped(api):
    project = succeeded(api.create(inline_project("strict", "true", annotations=REQUIRED)))
    stripped = {"spec": {"namespaceResourceWhitelist": [{"group": "apps", "kind": "Deployment"}]}}
    assert_refused(api.patch(project, stripped), "drops the inline rules")
    on_purpose = api.patch(project, stripped | {"metadata": {"annotations": None}})
    assert on_purpose.ok and "drops the project's inline rules" in on_purpose.warnings[0]
    assert_refused(api.patch(project, {"metadata": {"annotations": REQUIRED}}), "inline-rules")


def test_a_broken_policy_can_be_repaired_step_by_step_but_not_made_worse(api):
    policy = project_policy("broken")
    halfway = api.patch(policy, {"spec": {"require": entries("second_fault")}})
    assert halfway.ok and "second_fault" in str(halfway.warnings)
    assert_refused(api.patch(policy, {"spec": {"require": entries("second_fault", "third_fault")}}), "third_fault")
    eventually(lambda: api.get(policy)["status"]["observedGeneration"] == 2)
    succeeded(api.delete(policy))


def test_bookkeeping_on_a_broken_project_passes(api):
    project = app_project("broken")
    succeeded(api.patch(project, {"status": {"jwtTokensByRole": {}}}))
    succeeded(api.patch(project, {"spec": {"roles": [{"name": "ci", "jwtTokens": [{"iat": 1}]}]}}))
    succeeded(api.patch(project, {"metadata": {"finalizers": ["example.com/b"]}}))
    succeeded(api.delete(project))
    succeeded(api.patch(project, {"metadata": {"finalizers": None}, "spec": {"namespaceResourceWhitelist": None}}))
    assert api.get(project) is None


def test_what_will_not_work_as_meant_gets_a_warning(api):
    linted = api.create(project_policy("linted", require=entries(".spec.replicsa != 0")))
    assert linted.ok and "replicsa" in str(linted.warnings)
    stray = project_policy("stray")
    stray["metadata"]["namespace"] = "default"
    assert "no effect outside" in str(api.create(stray).warnings)
    impersonating = api.create(app_project("impersonating", destinationServiceAccounts=[
        {"server": "*", "namespace": "shop", "defaultServiceAccount": "deployer"}]))
    assert impersonating.ok and "system:serviceaccount:shop:deployer" in str(impersonating.warnings)


def looking_up(name, *kinds):
    return project_policy(name, lookups=[{"name": kind.lower(), "group": "example.com", "kind": kind} for kind in kinds])


def test_a_new_lookup_must_name_a_kind_that_the_cluster_serves(api):
    widgets = crd("Widget", "example.com")
    assert_refused(api.create(looking_up("looker", "Widget")), "spec.lookups[0].kind", "serves no kind Widget")
    api.apply(widgets)
    policy = eventually(lambda: succeeded(api.create(looking_up("looker", "Widget"))))
    assert_refused(api.patch(policy, looking_up("looker", "Widget", "Gadget")), "spec.lookups[1].kind", "Gadget")

    succeeded(api.delete(widgets))
    eventually(lambda: "serves no kind Widget" in str(api.patch(policy, {"spec": {"mode": "warn"}}, dryRun="All").warnings))
    succeeded(api.patch(policy, {"spec": {"mode": "warn"}}))


def test_a_lookup_in_an_api_that_does_not_answer_gets_a_warning(api):
    """It has no Service, so the API server calls nothing."""
    absent = api.apply(ref("apiregistration.k8s.io/v1", "APIService", "v1.example.com", spec={
        "group": "example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
        "service": {"namespace": "default", "name": "absent"}}))
    eventually(lambda: "not checked" in str(api.create(looking_up("patient", "Gadget"), dryRun="All").warnings))
    succeeded(api.delete(absent))


@pytest.mark.parametrize("choice, field", [
    ({"projects": ["broken-*", "!broken-*"]}, "spec.projects"),
    ({"projects": ["gol*", "!gold"]}, "spec.projects"),
    ({"projectSelector": {"matchLabels": {"tier": "glod"}}}, "spec.projectSelector"),
    ({"projectSelector": {"matchLabels": {"tier": "gold"}}}, ""),
    ({"projects": ["!stock"]}, ""),
    ({"projects": ["yet-to-come"]}, ""),
])
def test_a_selector_or_an_exclusion_that_leaves_no_project_gets_a_warning(api, choice, field):
    api.apply(inline_project("gold", "true", labels={"tier": "gold"}))

    def fields():
        answer = api.create(project_policy("choosy", **choice), dryRun="All")
        assert answer.ok
        return re.findall(r"(spec\.\w+): [\w ]+ no AppProject", str(answer.warnings))
    eventually(lambda: fields() == ([field] if field else []))


def test_an_application_meets_the_rules_of_a_project_that_was_made_just_before(api):
    api.apply(project_policy("sudden", projects=["sudden-*"], applications=[{"jq": "false", "message": "Never."}]),
              app_project("sudden-1"))
    eventually(lambda: "Never." in api.create(application("sudden", "sudden-1"), dryRun="All").text)
    api.apply(app_project("sudden-2"))
    assert_refused(api.create(application("sudden", "sudden-2")), "Never.")


def test_an_application_may_refer_only_to_granted_secrets(api):
    def reading(*names):
        env = [{"name": name.upper(), "value": f"secretKeyRef://{name}/key"} for name in names]
        return application("reader", "shop", source={"repoURL": "file:///none", "plugin": {"env": env}})

    succeeded(api.create(application("plain", "shop")))
    assert_refused(api.create(reading("build")), "spec.source.plugin.env[BUILD]", "not granted")
    grant = api.apply(project_policy("shop", secrets=[{"namespace": "shop", "name": "build"}]))
    app = eventually(lambda: succeeded(api.create(reading("build"))))
    assert_refused(api.patch(app, reading("build", "other")), "env[OTHER]")

    succeeded(api.delete(grant))
    edit = {"spec": {"revisionHistoryLimit": 3}}
    eventually(lambda: "not granted" in str(api.patch(app, edit, dryRun="All").warnings))
    succeeded(api.patch(app, edit))
    succeeded(api.patch(app, {"operation": {"sync": {}}}))
    assert_refused(api.patch(app, reading("build", "other")), "not granted")


def test_in_warn_only_mode_a_broken_project_gets_a_warning(api, cluster, serve):
    webhook = serve("--kubeconfig", cluster.kubeconfig, "--warn-only")
    response = webhook.review(admission_review(inline_project("bad", "nonesuch")), "/validate-policy")
    assert response["allowed"] and "would be refused" in response["warnings"][0]
    assert webhook.post("{}", "/validate-policy").status == 400
