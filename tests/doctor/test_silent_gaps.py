"""The chart beside a real Argo CD whose accounts are named as the operator names them.

The tests run in order: first the gate is silently off, and then doctor's own advice turns it on.
"""

import base64
import json
import re
import shlex
from contextlib import contextmanager

import pytest

from harness.api import ref, succeeded
from harness.argocd import IN_CLUSTER, app_project, application
from harness.certificate import make_certificate
from harness.chart import NAME, NAMESPACE, project_policy
from harness.cluster import RBAC, WEBHOOKS
from harness.git import Repository
from harness.network import free_port
from harness.tenancy import App, config_map, workload
from harness.waiting import eventually

GET_APPLICATIONS = {"policy.csv": "p, projectgate, applications, get, */*, allow"}
ARGOCD_OPTIONS = {"auth": True, "tls": True, "account_prefix": "main-", "env": {"ARGOCD_SYNC_WAVE_DELAY": "0"},
                  "settings": {"accounts.projectgate": "apiKey", "accounts.nobody": "apiKey"}, "rbac": GET_APPLICATIONS}
CONTROLLER = "system:serviceaccount:argocd:main-argocd-application-controller"
SERVER = "system:serviceaccount:argocd:main-argocd-server"
ARGOCD_CM = ref("v1", "ConfigMap", "argocd-cm", "argocd")
CONFIGURATION = ref(*WEBHOOKS, NAME)
UNREVIEWED = "projectgate_unreviewed_syncs"


def argocd_workload(kind, program, image="argocd:v3.4.3", namespace="argocd"):
    """No pod runs here: it stands for the process that the harness starts."""
    obj = workload(kind, program.replace("argocd", "main"), namespace)
    obj["spec"]["template"]["spec"] = {"serviceAccountName": f"main-{program}",
                                       "containers": [{"name": "main", "image": image, "command": [program]}]}
    return obj


def controller(**options):
    return argocd_workload("StatefulSet", "argocd-application-controller", **options)


def cluster_secret(name, server, token, **tls):
    secret = ref("v1", "Secret", name, "argocd", stringData={
        "name": name, "server": server, "config": json.dumps({"bearerToken": token, "tlsClientConfig": tls})})
    secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "cluster"}
    return secret


class Site:
    def __init__(self, cluster, argocd, release, projectgate):
        self.cluster, self.api, self.argocd, self.release = cluster, cluster.api, argocd, release
        self._projectgate = projectgate
        self.tokens = {name: succeeded(argocd.request("POST", f"/api/v1/account/{name}/token", {}))["token"]
                       for name in ("projectgate", "nobody")}
        self.ca = base64.b64decode(self.api.get(ref("v1", "Secret", "argocd-secret", "argocd"))["data"]["tls.crt"]).decode()
        self.store(self.tokens["projectgate"], self.ca)
        self.replicas = []

    def store(self, token, ca):
        self.api.apply(ref("v1", "Secret", "argocd", NAMESPACE, stringData={"token": token, "ca.crt": ca}))
        self.release.update_mounts()

    def upgrade(self, *flags):
        """The new replica gets every review. The old ones run on, outside the Service."""
        self.release.install({}, "--reuse-values", *flags)
        self.release.service.endpoints.clear()
        self.replicas.append(self.release.start())

    def doctor(self, *flags, kubeconfig=None):
        result = self._projectgate("doctor", "--kubeconfig", kubeconfig or self.cluster.kubeconfig, *flags)
        assert not any(token in result.stdout + result.stderr for token in self.tokens.values())
        assert result.returncode == ("FAIL" in result.stdout), result.stdout + result.stderr
        return result.stdout

    def faults(self, *flags, **options):
        """Each as "topic message fix"."""
        return [" ".join(fault.split()) for fault in re.findall(r"^FAIL(.*\n.*)", self.doctor(*flags, **options), re.M)]

    def fault(self, *flags):
        [only] = self.faults(*flags)
        return only

    @contextmanager
    def having(self, *objects):
        self.api.apply(*objects)
        yield
        for obj in objects:
            succeeded(self.api.delete(obj))

    @contextmanager
    def settings(self, **data):
        """Of argocd-cm, less their prefix `application.`."""
        data = {"application." + key.replace("_", "."): value for key, value in data.items()}
        succeeded(self.api.patch(ARGOCD_CM, {"data": data}))
        yield
        succeeded(self.api.patch(ARGOCD_CM, {"data": dict.fromkeys(data)}))

    @contextmanager
    def gate_webhook(self, index=0, **fields):
        original = self.api.get(CONFIGURATION)["webhooks"]

        def write(webhooks):
            succeeded(self.api.patch(CONFIGURATION, {"webhooks": webhooks}))
            self.cluster.sync_webhooks()
        write([*original[:index], original[index] | fields, *original[index + 1:]])
        yield
        write(original)


def advice(*faults):
    return [word for fault in faults for word in shlex.split(fault.partition("fix: ")[2])]


def bypassed(replica):
    return [json.loads(line)["object"] for line in replica.logs().splitlines() if "no replica was asked" in line]


@pytest.fixture(scope="module")
def site(cluster, argocd, release, projectgate):
    argocd.log_in()
    cluster.api.namespaces("team-a")
    cluster.api.apply(controller(), argocd_workload("Deployment", "argocd-server"), app_project("team-a"),
                      project_policy("all", projects=["*"]))
    made = Site(cluster, argocd, release, projectgate)
    made.upgrade("--set", f"plans.tokenSecret=argocd,plans.caSecret=argocd,plans.argocdServer={argocd.url}")
    return made


@pytest.fixture(scope="module")
def web(site, tmp_path_factory):
    return App(site.argocd, Repository(tmp_path_factory.mktemp("git")), "web", "team-a", [config_map("first")])


def test_only_syncs_that_must_have_been_reviewed_raise_the_alarm(site, web, tmp_path_factory):
    web.sync(dryRun=True).sync().sync()
    web.sync(revision=web.commit([config_map("exempt", namespace=NAMESPACE)]))
    with site.having(cluster_secret("edge", site.cluster.url, site.api.token, insecure=True)):
        far = App(site.argocd, Repository(tmp_path_factory.mktemp("git")), "far", "team-a", [config_map("far")],
                  destination={"server": site.cluster.url, "namespace": "team-a"})
        far.sync().forget()
    web.sync(revision=web.commit([config_map("last")]))

    [replica] = site.replicas
    eventually(lambda: "ConfigMap team-a/last" in bypassed(replica), "the warning")
    assert bypassed(replica) == ["ConfigMap team-a/first", "ConfigMap team-a/last"]
    eventually(lambda: replica.metric(UNREVIEWED) == 2, "the metric")


def test_doctor_names_the_accounts_and_passes_once_they_are_set(site):
    faults = site.faults()
    assert len(faults) == 2 and CONTROLLER in faults[0] and SERVER in faults[1]
    site.upgrade(*advice(*faults))
    output = site.doctor()
    assert output.endswith("faults: 0, warnings: 0\n"), output
    assert {line.split()[1] for line in output.splitlines() if line.startswith("ok")} == {
        "webhook", "certificate", "argocd", "accounts", "tracking", "policies", "plans"}


def test_a_review_by_one_replica_quiets_the_other(site, web):
    idle, serving = site.replicas
    web.sync(revision=web.commit([config_map("reviewed")]))
    eventually(lambda: idle.metric(UNREVIEWED) == 0, "the alarm to end")
    assert idle.metric("projectgate_admission_requests_total") == 0

    # Syncs are checked in order, so the warning of one that no review can cover shows that the check is over.
    marker = site.api.apply(application("marker", "team-a"))
    written = {"kind": "ConfigMap", "namespace": "team-a", "name": "marker", "group": "", "version": "v1",
               "status": "Synced", "message": "configmap/marker created"}
    state = {"operation": {"sync": {}}, "startedAt": "2200-01-01T00:00:00Z", "phase": "Running"}
    for change in (state, {"phase": "Succeeded", "finishedAt": state["startedAt"],
                           "syncResult": {"revision": "main", "resources": [written]}}):
        succeeded(site.api.patch(marker, {"status": {"operationState": change}}))
    for replica in (idle, serving):
        eventually(lambda: "ConfigMap team-a/marker" in bypassed(replica), "the marker")
        assert "ConfigMap team-a/reviewed" not in bypassed(replica)


def test_doctor_stores_nothing_and_a_write_that_is_no_dry_run_is_no_probe(site):
    def stored():
        return [obj["metadata"]["name"] for kind in ("ConfigMap", "Event") for obj in site.api.list(ref("v1", kind))
                if "doctor" in obj["metadata"]["name"]]
    assert site.faults() == [] and stored() == []
    probe = config_map("doctor", namespace="team-a")
    probe["metadata"]["annotations"] = {"projectgate.dev/probe": "role"}
    answer = site.api.impersonating(SERVER).create(probe, fieldManager="projectgate-doctor")
    assert answer.status == 403 and "no Application tracks" in answer.message


def test_argocd_2_must_state_its_label_tracking(site):
    site.api.apply(controller(image="example.com:5000/argocd:v2.14.1@sha256:" + "0" * 64))
    assert "application.resourceTrackingMethod: label" in site.fault()
    with site.settings(resourceTrackingMethod="label"):
        assert site.faults() == []
        site.api.apply(controller(image="argocd:v2.11.0"))
        assert "upgrade it to 2.12" in site.fault()
    site.api.apply(controller(image="argocd@sha256:" + "0" * 64))
    assert re.search("warn +tracking", site.doctor())
    site.api.apply(controller())


def test_a_label_key_and_an_impersonated_account_are_named_and_then_pass(site):
    deployer = [{"server": "*", "namespace": "team-a", "defaultServiceAccount": "deployer"}]
    site.cluster.service_account("team-a", "deployer", "cluster-admin")
    with site.having(app_project("impersonating", destinationServiceAccounts=deployer)):
        with site.settings(instanceLabelKey="example.com/app"):
            assert site.faults() == []
        with site.settings(resourceTrackingMethod="label", instanceLabelKey="example.com/app",
                           sync_impersonation_enabled="true"):
            fixes = advice(*site.faults())
            assert fixes == ["--set-json", 'argocd.impersonatedUsers=["system:serviceaccount:team-a:deployer"]',
                             "--set-json", 'argocd.instanceLabelKey="example.com/app"']
            site.release.install({}, "--reuse-values", *fixes)
            assert "a replica does not know system:serviceaccount:team-a:deployer" in site.fault()
            while site.replicas:
                site.release.kill(site.replicas.pop())
            site.replicas.append(site.release.start())
            output = site.doctor()
            assert "faults: 0" in output and "proved 1 of 1" in output


def test_a_token_for_argocds_own_cluster_is_one_more_account(site):
    site.cluster.service_account("default", "registered", "cluster-admin")
    token = site.cluster.token("default", "registered")
    with site.having(cluster_secret("own", IN_CLUSTER, token)):
        faults = site.faults()
    assert len(faults) == 2 and token not in "".join(faults)
    assert json.loads(advice(faults[0])[1].partition("=")[2])[-2:] == [
        CONTROLLER, "system:serviceaccount:default:registered"]


@pytest.fixture
def default_users(site):
    deployment = ref("apps/v1", "Deployment", NAME, NAMESPACE)
    path = "/spec/template/spec/containers/0/args"
    arguments = site.api.get(deployment)["spec"]["template"]["spec"]["containers"][0]["args"]
    unnamed = [word for word in arguments if not word.startswith(("--controller-user", "--server-user"))]
    succeeded(site.api.patch(deployment, [{"op": "replace", "path": path, "value": unnamed}]))
    yield
    succeeded(site.api.patch(deployment, [{"op": "replace", "path": path, "value": arguments}]))


def test_advice_keeps_a_default_user_that_no_flag_names(site, default_users):
    users = ["system:serviceaccount:argocd:argocd-server", "other"]
    faults = site.faults("--server-user", users[0], "--server-user", users[1])
    assert json.loads(advice(faults[-1])[1].partition("=")[2]) == users
    assert "argocd-manager are no longer gated" in site.doctor("--server-user", "other")


def test_an_argocd_that_writes_as_argocd_manager_must_not_pass_for_an_outer_one(site, default_users):
    manager = "system:serviceaccount:kube-system:argocd-manager"
    [fault] = site.faults("--controller-user", manager, "--server-user", SERVER)
    assert advice(fault) == ["--set-json", f'argocd.controllerUsers=["{manager}"]']


def test_argocd_in_another_namespace_or_in_none(site):
    here = [controller(), argocd_workload("Deployment", "argocd-server")]
    for obj in here:
        succeeded(site.api.delete(obj))
    assert "--controller-user" in site.fault()
    assert site.faults("--controller-user", CONTROLLER) == []
    with site.having(controller(namespace="team-a")):
        assert advice(site.faults()[0]) == ["--set-json", 'argocd.namespace="team-a"']
    site.api.apply(*here)


def test_a_token_that_gives_no_plans(site, tmp_path):
    good = site.tokens["projectgate"]
    for token, ca, cause, fix in [(good + "x", site.ca, "does not accept", "generate-token"),
                                  (site.tokens["nobody"], site.ca, "get every Application", "argocd-rbac-cm"),
                                  (good, make_certificate(tmp_path).cert.read_text(), "certificate", "plans.caSecret")]:
        site.store(token, ca)
        message, _, advised = site.fault().partition("fix: ")
        assert cause in message and fix in advised
    site.store(good, site.ca)


def test_policies_that_are_not_in_force(site):
    misplaced = project_policy("misplaced")
    misplaced["metadata"]["namespace"] = "team-a"
    with site.having(misplaced, project_policy("idle", projects=["none"])):
        assert "team-a/misplaced" in site.fault() and "ProjectPolicy/idle covers no AppProject" in site.doctor()


def test_a_lookup_that_the_chart_does_not_grant(site):
    policy = project_policy("looker", projects=["team-a"], lookups=[{"name": "all", "group": "", "kind": "Service"}],
                            require=[{"group": "", "kind": "Endpoints", "validation": [{"jq": "$lookups.all != []"}]}])
    with site.having(policy):
        eventually(lambda: "LookupFailed" in str(site.api.get(policy).get("status")), "the status")
        fault = site.fault()
    assert "ProjectPolicy/looker" in fault and "the lookup all" in fault and "value lookups" in fault


def test_applications_rules_that_the_configuration_does_not_enforce(site):
    original = site.api.get(CONFIGURATION)["webhooks"][1]
    with site.having(project_policy("fenced", projects=["team-a"], applications=[{"jq": ".spec.project == $project"}])):
        output = site.doctor()
        assert "faults: 0, warnings: 1" in output and "webhook.applicationFailurePolicy" in output
        for fields, cause in [
                ({"rules": original["rules"][:1]}, "do not send"),
                ({"objectSelector": {"matchLabels": {"a": "b"}}}, "objectSelector"),
                ({"matchConditions": [{"name": "not-application-status", "expression": "true"}]}, "match condition")]:
            with site.gate_webhook(1, **fields):
                fault = site.fault()
            assert "ProjectPolicy/fenced are not enforced" in fault and cause in fault
        site.release.install({}, "--reuse-values", "--force-conflicts", "--set", "webhook.applicationFailurePolicy=Fail")
        assert site.doctor().endswith("faults: 0, warnings: 0\n")
        site.release.install({}, "--reuse-values", "--set", "webhook.applicationFailurePolicy=Ignore")


def test_a_configuration_that_leaves_out_writes(site):
    aks = {"matchExpressions": [{"key": "control-plane", "operator": "DoesNotExist"}]}
    creates = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"], "operations": ["CREATE"]}
    with site.gate_webhook(namespaceSelector=aks, objectSelector=aks, rules=[creates]):
        namespaces, objects, rules = site.faults()
        assert "admissions.enforcer/disabled" in namespaces and "objectSelector" in objects and "rules" in rules
    only_server = {"name": "by-argocd", "expression": f"request.userInfo.username == '{SERVER}'"}
    with site.gate_webhook(matchConditions=[only_server]):
        assert f"does not send the gate the writes of {CONTROLLER}" in site.fault()
    forgotten = {"name": "incident", "expression": "request.namespace != 'team-a'"}
    with site.gate_webhook(matchConditions=[*site.api.get(CONFIGURATION)["webhooks"][0]["matchConditions"], forgotten]):
        assert 'match condition "incident"' in site.fault()


def test_a_gate_that_the_api_server_cannot_call(site):
    client = site.api.get(CONFIGURATION)["webhooks"][0]["clientConfig"]
    client["service"]["port"] = free_port()
    for policy, symptom in [("Fail", "failed calling webhook"), ("Ignore", "fails open")]:
        with site.gate_webhook(clientConfig=client, failurePolicy=policy):
            faults = site.faults()
            assert len(faults) == 2 and all(symptom in each and "webhook.port=10250" in each for each in faults)


def test_what_doctor_may_not_read_or_try_is_a_fault(site):
    kubeconfig = site.cluster.service_account("default", "reader")
    assert "not checked" in "".join(site.faults(kubeconfig=kubeconfig))
    site.api.apply(ref(RBAC, "ClusterRole", "reader",
                       rules=[{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]))
    site.cluster.service_account("default", "reader", "reader")
    eventually(lambda: "cannot impersonate" in "".join(site.faults(kubeconfig=kubeconfig)), "the right to read")
    assert "no ValidatingWebhookConfiguration" in site.fault("--namespace", "default")


def test_a_users_glob_means_the_same_to_the_chart_and_to_the_flag(site):
    globs = ["{a,b{1,2}}-?", "cn=x,o={y,z", "p}.{}*"]
    site.release.kill(site.replicas.pop())
    site.upgrade("--force-conflicts", "--set-json", f"argocd.serverUsers={json.dumps(globs)}")
    gated = ["a-1", "b2-x", "cn=x,o=z", "p}.", "p}.q"]
    others = ["{a,b{1,2}}-1", "b-1", "a-", "cn=x", "o=y", "p}x"]
    answers = {user: site.api.impersonating(user).create(config_map("glob", namespace="team-a"), dryRun="All")
               for user in gated + others}
    assert [user for user, answer in answers.items() if "no Application tracks" in answer.text] == gated
    assert site.replicas[0].metric("projectgate_attributions_total", evidence="other-user") == 0


def test_with_no_replica_a_broken_policy_and_a_foreign_ca_bundle_are_found(site, tmp_path):
    site.release.kill(site.replicas.pop())
    rule = {"group": "", "kind": "ConfigMap", "validation": [{"jq": ".data |"}]}
    foreign = base64.b64encode(make_certificate(tmp_path).cert.read_bytes()).decode()
    succeeded(site.api.patch(CONFIGURATION, [
        {"op": "replace", "path": "/webhooks/2/clientConfig/caBundle", "value": foreign}]))
    with site.having(project_policy("broken", projects=["team-a"], require=[rule])):
        faults = site.faults()
    assert faults[0].startswith("certificate sync.projectgate.dev does not accept Secret projectgate/projectgate-tls")
    assert faults[-1].startswith("policies ProjectPolicy/broken")


def test_a_managed_cluster_is_tried_as_argocd_manager_even_in_warn_mode(site):
    hub = site.cluster.kubeconfig.read_text()
    site.api.apply(ref("v1", "Secret", "hub", NAMESPACE, stringData={"kubeconfig": hub}))
    site.release.uninstall()
    site.release.install({"warnOnly": True, "hub": {"kubeconfigSecret": "hub"},
                          "cluster": {"name": "edge", "server": "https://edge.example.com"}})
    site.release.start()
    assert "--controller-user" in site.fault()
    site.cluster.service_account("kube-system", "argocd-manager", "cluster-admin")
    output = site.doctor()
    assert "faults: 0" in output and "as system:serviceaccount:kube-system:argocd-manager" in output
    assert "warn mode admits every write" in output
