"""What helm makes of the chart, with no cluster."""

import json
import re

import pytest
import yaml

from harness import ROOT
from harness.chart import CHART, helm_template, render

EVERYTHING = {
    "monitoring": {"serviceMonitor": True, "alerts": True, "dashboard": True, "labels": {"release": "prometheus"}},
    "networkPolicy": {"enabled": True, "apiServerFrom": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
    "lookups": [{"apiGroups": ["storage.k8s.io"], "resources": ["storageclasses"]}],
    "audit": {"enabled": True},
    "diff": {"enabled": True, "tlsSecret": "diff-tls"},
    "refresh": {"enabled": True, "namespaces": ["team-a"]},
}
MANAGED = {"hub": {"kubeconfigSecret": "hub"}, "cluster": {"name": "edge", "server": "https://edge"}}


def named(objects, kind, name="projectgate"):
    return next(obj for obj in objects if (obj["kind"], obj["metadata"]["name"]) == (kind, name))


def container(objects):
    return named(objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]


def webhooks(objects):
    return named(objects, "ValidatingWebhookConfiguration")["webhooks"]


@pytest.fixture(scope="module")
def everything():
    return render(EVERYTHING)


def test_it_renders_the_same_twice():
    assert helm_template(EVERYTHING).stdout == helm_template(EVERYTHING).stdout


def test_the_chart_has_the_version_of_the_binary(projectgate):
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == re.search(r"\d+\.\d+\.\d+", projectgate("--version").stdout)[0]


def test_only_the_gate_fails_closed(everything):
    assert [(webhook["name"], webhook["failurePolicy"]) for webhook in webhooks(everything)] == [
        ("gate.projectgate.dev", "Fail"), ("policies.projectgate.dev", "Ignore")]


def test_applications_fail_closed_only_if_asked_and_never_in_warn_mode():
    closed = {"webhook": {"applicationFailurePolicy": "Fail"}}
    assert [(webhook["name"], webhook["failurePolicy"]) for webhook in webhooks(render(closed))][1:] == [
        ("policies.projectgate.dev", "Ignore"), ("applications.projectgate.dev", "Fail")]
    assert render(closed | {"warnOnly": True}) == render({"warnOnly": True, "webhook": {"applicationFailurePolicy": None}})


def test_the_webhooks_selectors_leave_out_the_other_pods(everything):
    pods = {obj["metadata"]["name"]: obj["spec"]["template"]["metadata"]["labels"]
            for obj in everything if obj["kind"] == "Deployment"}
    for selector in (named(everything, "Service")["spec"]["selector"],
                     named(everything, "PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
                     named(everything, "NetworkPolicy")["spec"]["podSelector"]["matchLabels"]):
        assert [name for name, labels in pods.items() if selector.items() <= labels.items()] == ["projectgate"]


def test_the_service_monitor_finds_the_metrics_service(everything):
    monitor, service = named(everything, "ServiceMonitor"), named(everything, "Service", "projectgate-metrics")
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert service["spec"]["ports"][0]["targetPort"] in [port["name"] for port in container(everything)["ports"]]


def test_alerts_and_dashboard_arrive_unchanged(everything):
    assert named(everything, "PrometheusRule")["spec"] == yaml.safe_load((CHART / "files/alerts.yaml").read_text())
    dashboard = named(everything, "ConfigMap")
    assert dashboard["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert json.loads(dashboard["data"]["projectgate.json"]) == json.loads((CHART / "files/dashboard.json").read_text())


@pytest.mark.parametrize("issuer", [{}, {"kind": "ClusterIssuer", "name": "internal"}])
def test_cert_manager_issues_the_secret_that_the_pod_mounts(issuer):
    objects = render({"tls": {"mode": "certManager", "issuerRef": issuer}})
    certificate = named(objects, "Certificate")["spec"]
    volume = named(objects, "Deployment")["spec"]["template"]["spec"]["volumes"][0]
    assert volume["secret"]["secretName"] == certificate["secretName"]
    assert certificate["dnsNames"] == ["projectgate.projectgate.svc"]
    assert certificate["issuerRef"] == (issuer or {"name": "projectgate-ca"})
    assert issuer or named(objects, "Issuer", "projectgate-ca")
    assert named(objects, "ValidatingWebhookConfiguration")["metadata"]["annotations"] == {
        "cert-manager.io/inject-ca-from": "projectgate/projectgate"}
    granted = [resource for obj in objects for rule in obj.get("rules", []) for resource in rule["resources"]]
    assert not {"secrets", "validatingwebhookconfigurations"} & set(granted)


def test_actions_are_off_by_default_and_fail_closed_in_every_mode():
    assert "utating" not in str(render()) and "projectgate-actions" not in str(render())
    objects = render({"actions": {"enabled": True, "libraries": ["math"]}, "warnOnly": True, "tls": {"mode": "certManager"}})
    mutating = named(objects, "MutatingWebhookConfiguration")
    assert mutating["metadata"] == named(objects, "ValidatingWebhookConfiguration")["metadata"]
    assert [webhook["failurePolicy"] for webhook in mutating["webhooks"]] == ["Fail"]
    arguments = named(objects, "Deployment")["spec"]["template"]["spec"]["containers"][0]["args"]
    assert [word for word in arguments if "lua" in word] == ["--lua-allow-openlib=math"]


def test_the_webhook_configuration_takes_annotations_beside_cert_managers():
    values = {"tls": {"mode": "certManager"}, "webhook": {"configurationAnnotations": {"example.com/a": "true"}}}
    assert named(render(values), "ValidatingWebhookConfiguration")["metadata"]["annotations"] == {
        "example.com/a": "true", "cert-manager.io/inject-ca-from": "projectgate/projectgate"}
    assert render({"webhook": {"configurationAnnotations": None}}) == render()


def platform(heading):
    """The chart, with the values that the install page gives under a heading."""
    section = (ROOT / "docs/operate/install.md").read_text().split(f"\n### {heading}\n")[1]
    return render(yaml.safe_load(re.search(r"```yaml\n(.*?)```", section, re.DOTALL)[1]))


def test_the_documented_values_of_each_platform_take_effect():
    assert "--server-user=system:serviceaccount:argocd:main-argocd-server" in container(
        platform("The Argo CD operator"))["args"]
    openshift = platform("OpenShift GitOps")
    assert "--argocd-namespace=openshift-gitops" in container(openshift)["args"]
    assert named(openshift, "Deployment")["spec"]["template"]["spec"]["securityContext"].keys() == {
        "runAsNonRoot", "seccompProfile"}
    assert "--listen=:10250" in container(platform("GKE"))["args"]
    assert named(platform("AKS"), "ValidatingWebhookConfiguration")["metadata"]["annotations"] == {
        "admissions.enforcer/disabled": "true"}


@pytest.mark.parametrize("webhook, surge", [
    ({}, 1), ({"hostNetwork": True}, 0), ({"hostNetwork": True, "replicas": 1}, 1)])
def test_a_roll_out_keeps_a_replica_and_needs_no_spare_host_port(webhook, surge):
    strategy = named(render({"webhook": webhook}), "Deployment")["spec"]["strategy"]
    assert strategy["rollingUpdate"] == {"maxSurge": surge, "maxUnavailable": 1 - surge}


def test_a_managed_cluster_needs_nothing_of_argo_cd():
    objects = render({"hub": {"kubeconfigSecret": "hub"}, "cluster": {"name": "edge: 1", "server": "https://edge"}})
    assert "--cluster-name=edge: 1" in container(objects)["args"]
    assert [webhook["name"] for webhook in webhooks(objects)] == ["gate.projectgate.dev"]
    assert {obj["metadata"].get("namespace") for obj in objects} == {None, "projectgate"}


def plan_flags(objects):
    return [word for word in container(objects)["args"] if re.match("--(argocd-(server|token|ca)|unplanned)", word)]


def granted_in_the_cluster(objects, role="projectgate"):
    granted = {}
    for rule in named(objects, "ClusterRole", role)["rules"]:
        for resource in rule["resources"]:
            granted.setdefault(resource, []).extend(rule["verbs"])
    return granted


def test_the_webhook_watches_and_the_diff_service_lists_what_rules_look_up(everything):
    for resource in ("ingresses", "poddisruptionbudgets", "storageclasses"):
        assert granted_in_the_cluster(everything)[resource] == ["list", "watch"]
        assert granted_in_the_cluster(everything, "projectgate-diff")[resource] == ["list"]
    assert granted_in_the_cluster(everything)["namespaces"] == ["list", "watch", "get"]
    assert render({"lookups": None}) == render()


def test_plans_are_off_by_default_and_with_values_that_lack_them():
    objects = render()
    assert render({"plans": None}) == objects
    assert plan_flags(objects) == [] and "volumeMounts" not in container(objects)
    assert not {"events", "customresourcedefinitions"} & granted_in_the_cluster(objects).keys()


def test_values_that_hold_only_a_token_get_the_defaults_of_the_rest():
    unset = dict.fromkeys(yaml.safe_load((CHART / "values.yaml").read_text())["plans"])
    assert render({"plans": unset | {"tokenSecret": "argocd"}}) == render({"plans": {"tokenSecret": "argocd"}})


def test_plans_mount_their_secrets_and_get_two_more_rights():
    objects = render({"argocd": {"namespace": "gitops"}, "plans": {"tokenSecret": "account", "caSecret": "trust"}})
    assert plan_flags(objects) == [
        "--argocd-server=https://argocd-server.gitops.svc", "--argocd-token-file=/etc/projectgate/argocd-token/token",
        "--argocd-ca=/etc/projectgate/argocd-ca/ca.crt", "--unplanned=allow"]
    volumes = named(objects, "Deployment")["spec"]["template"]["spec"]["volumes"]
    assert {volume["name"]: volume["secret"]["secretName"] for volume in volumes} == {
        "argocd-token": "account", "argocd-ca": "trust"}
    assert granted_in_the_cluster(objects) == granted_in_the_cluster(render()) | {
        "events": ["create"], "customresourcedefinitions": ["get"]}


@pytest.mark.parametrize("unplanned, warn_only, policies", [
    ("allow", False, {"sync.projectgate.dev": "Ignore"}),
    ("deny", True, {"sync.projectgate.dev": "Ignore"}),
    ("deny", False, {"sync.projectgate.dev": "Fail", "platform-sync.projectgate.dev": "Ignore"}),
])
def test_the_sync_webhook_fails_as_unplanned_says(unplanned, warn_only, policies):
    plans = {"tokenSecret": "argocd", "unplanned": unplanned, "timeoutSeconds": 20}
    added = webhooks(render({"warnOnly": warn_only, "plans": plans}))[2:]
    assert {webhook["name"]: webhook["failurePolicy"] for webhook in added} == policies
    assert {(webhook["sideEffects"], webhook["timeoutSeconds"]) for webhook in added} == {("NoneOnDryRun", 20)}


def test_a_managed_cluster_reads_plans_but_judges_no_syncs():
    objects = render(MANAGED | {"plans": {"tokenSecret": "argocd", "argocdServer": "https://argocd.example.com"}})
    assert "--argocd-server=https://argocd.example.com" in plan_flags(objects)
    assert [webhook["name"] for webhook in webhooks(objects)] == ["gate.projectgate.dev"]
    assert "events" not in granted_in_the_cluster(objects)


def test_an_image_is_pinned_by_its_digest():
    digest = "sha256:" + "ab" * 32
    image = {"repository": "example.com/gate", "tag": "1", "digest": digest}
    assert container(render({"image": image}))["image"] == f"example.com/gate@{digest}"


@pytest.mark.parametrize("values, reason", [
    ({"warnonly": True}, "warnonly"),
    ({"argocd": {"impersonatedUser": ["x"]}}, "impersonatedUser"),
    ({"argocd": {"impersonatedUsers": ["team-[ab]"]}}, "impersonatedUsers"),
    ({"webhook": {"replicas": 0}}, "replicas"),
    ({"lookups": [{"apiGroups": [""], "resources": ["services", "secrets"]}]}, "lookups[0] covers Secrets"),
    ({"lookups": [{"apiGroups": ["apps"], "resources": ["*"]}, {"apiGroups": ["*"], "resources": ["*"]}]},
     "lookups[1] covers Secrets"),
    ({"lookups": [{"apiGroups": ["apps"], "resources": ["Deployment"]}]}, "resources"),
    ({"lookups": [{"resources": ["services"]}]}, "apiGroups"),
    ({"argocd": {"namespace": "projectgate"}}, "cannot be Argo CD's"),
    ({"hub": {"kubeconfigSecret": "hub"}}, "needs cluster.server and cluster.name"),
    ({"tls": {"mode": "secret", "secretName": "tls"}}, "tls.caBundle as PEM"),
    ({"plans": {"tokenSecret": "argocd", "unplanned": "warn"}}, "unplanned"),
    ({"plans": {"tokenSecret": "argocd", "timeoutSeconds": 2}}, "timeoutSeconds"),
    ({"plans": {"tokenSecret": "argocd", "argocdServer": "argocd-server:443"}}, "argocdServer"),
    ({"plans": {"tokenSecret": "argocd", "argocdServer": "http://argocd", "caSecret": "ca"}}, "verifies nothing"),
    ({"plans": {"unplanned": "deny"}}, "needs plans.tokenSecret"),
    (MANAGED | {"plans": {"tokenSecret": "argocd"}}, "needs plans.argocdServer"),
])
def test_values_that_cannot_work_are_refused(values, reason):
    result = helm_template(values, check=False)
    assert result.returncode == 1
    assert reason in result.stderr
