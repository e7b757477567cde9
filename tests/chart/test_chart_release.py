"""The chart on a real API server, with the binary running under its ServiceAccount."""

import time

import pytest
from tenant import add_tenant, colour_policy, verdict, wait_for_verdict

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import ARGOCD_SERVER, CONTROLLER
from harness.certificate import make_certificate
from harness.chart import CHART, NAME, NAMESPACE, project_policy, render
from harness.cluster import RBAC, WEBHOOKS
from harness.managed import managed
from harness.waiting import eventually

DEPLOYER = "system:serviceaccount:team-a:deployer"
MANAGER = "system:serviceaccount:kube-system:argocd-manager"
ENTRY = {"group": "", "kind": "Secret"}
SYNC = {"operation": {"sync": {}}}
TERMINATING = {"status": {"operationState": {"phase": "Terminating"}}}


def secret(name, files):
    return ref("v1", "Secret", name, NAMESPACE, stringData={key: path.read_text() for key, path in files.items()})


@pytest.fixture(scope="module", autouse=True)
def tenant(cluster, release):
    add_tenant(cluster)


@pytest.fixture
def upgrade(release):
    """Upgrades to some values, and starts a replica. The defaults are back after the test."""
    replicas = []

    def to(values, *flags):
        release.install(values, *flags)
        replicas.append(release.start())
    yield to
    for replica in replicas:
        release.kill(replica)
    release.install()


def test_a_policy_change_takes_effect_and_the_rbac_is_enough(cluster, release):
    replica = release.start()
    assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "denied")

    started = time.monotonic()
    changed = colour_policy("green")
    changed["spec"]["require"][0]["validation"][0]["jq"] += ' or . == "red"'
    stored = cluster.api.apply(changed)
    wait_for_verdict(cluster, "red", "allowed")
    print(f"a changed rule took effect in {time.monotonic() - started:.3f} s")

    generation = stored["metadata"]["generation"]
    eventually(lambda: cluster.api.get(stored).get("status", {}).get("observedGeneration") == generation, "the status")
    assert cluster.kubectl("get", "ppol", "-n", "argocd", "--no-headers").stdout.split()[:4] == [
        "team-a", "enforce", "True", "1"]
    refused = cluster.api.create(project_policy("typo", namespaceResourceWhitelist=[ENTRY | {"validations": []}]))
    assert refused.status == 403 and "validations" in refused.message
    assert "forbidden" not in replica.logs().lower()
    release.kill(replica)
    cluster.api.apply(colour_policy("green"))


def test_the_service_account_can_do_no_more_than_it_needs(cluster):
    own = cluster.api.with_token(cluster.token(NAMESPACE, NAME))
    for obj in (ref("v1", "Secret", "argocd-secret", "argocd"), ref("v1", "Secret", "other", NAMESPACE),
                ref("v1", "ConfigMap", "argocd-rbac-cm", "argocd"), ref(*WEBHOOKS, "other")):
        assert own.request("GET", own.path(obj)).status == 403
    for obj in (app_project("team-a"), colour_policy()):
        assert own.patch(obj, {"spec": {}}).status == 403


def test_every_pod_meets_the_restricted_profile(cluster):
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    succeeded(cluster.api.patch(ref("v1", "Namespace", NAMESPACE), {"metadata": {"labels": labels}}))
    values = {"audit": {"enabled": True}, "diff": {"enabled": True, "tlsSecret": "tls"},
              "refresh": {"enabled": True, "namespaces": ["team-a"]}}
    pods = [ref("v1", "Pod", obj["metadata"]["name"], NAMESPACE,
                spec=obj["spec"]["template"]["spec"] | {"serviceAccountName": NAME})
            for obj in render(values) if obj["kind"] == "Deployment"]
    lax = pods[0] | {"spec": pods[0]["spec"] | {"securityContext": {}}}
    eventually(lambda: "violates PodSecurity" in cluster.api.create(lax, dryRun="All").text, "the profile")
    for pod in pods:
        succeeded(cluster.api.create(pod, dryRun="All"))


@pytest.mark.parametrize("fields", [
    {"spec": {}, "require": [ENTRY]},
    {"spec": {"requires": [ENTRY]}},
    {"spec": {"clusterResourceWhitelist": [ENTRY | {"validations": [{"jq": "false"}]}]}},
    {"spec": {"namespaceResourceWhitelist": [ENTRY | {"validation": None}]}},
    {"spec": {"require": [ENTRY | {"validation": [{"jq": "false", "messages": "no"}]}]}},
    {"spec": {"exceptions": [{"rule": "colour", "projects": "team-a"}]}},
    {"spec": {"secrets": [{"namespace": "team-a", "names": "build-*"}]}},
])
def test_the_crd_prunes_no_mistake_into_a_wider_rule(cluster, fields):
    stored = succeeded(cluster.api.create(project_policy("typo") | fields, dryRun="All", fieldValidation="Ignore"))
    assert stored["spec"].pop("mode") == "enforce"
    assert {key: stored[key] for key in fields} == fields


def test_the_patch_lets_an_app_project_keep_inline_rules(cluster):
    lists = {scope + colour: [ENTRY | {"validation": [{"jq": "true"}], "operations": ["DELETE"]}]
             for scope in ("clusterResource", "namespaceResource") for colour in ("Whitelist", "Blacklist")}

    def kept():
        spec = succeeded(cluster.api.create(app_project("inline", **lists), dryRun="All"))["spec"]
        return [name for name in lists if spec[name] == lists[name]]
    assert kept() == []
    cluster.kubectl("patch", "crd", "appprojects.argoproj.io", "--type", "json",
                    "--patch-file", CHART / "files/appproject-crd-patch.yaml")
    eventually(lambda: kept() == list(lists), "the patched CRD")


def test_an_upgrade_keeps_the_certificate_and_gates_impersonated_accounts(cluster, release, upgrade):
    release.kill(release.start())
    bundle = release.ca_bundle()
    assert verdict(cluster, "red", DEPLOYER) == "allowed"
    account = {"server": "*", "namespace": "team-a", "defaultServiceAccount": "deployer"}
    cluster.api.apply(app_project("team-a", destinationServiceAccounts=[account]))

    upgrade({"argocd": {"impersonatedUsers": ["system:serviceaccount:*:deployer"]}})
    assert release.ca_bundle() == bundle
    assert (verdict(cluster, "green", DEPLOYER), verdict(cluster, "red", DEPLOYER)) == ("allowed", "denied")
    assert verdict(cluster, "red", DEPLOYER + "-2") == "allowed"


def test_warn_mode_never_refuses(cluster, release, upgrade):
    release.install({"warnOnly": True})
    assert verdict(cluster, "red") == "allowed"
    upgrade({"warnOnly": True})
    assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "warned")


def test_a_running_release_can_switch_to_a_secret_of_the_users(cluster, release, upgrade, tmp_path):
    release.kill(release.start())
    own = make_certificate(tmp_path, hosts="DNS:projectgate.projectgate.svc")
    cluster.api.apply(secret("own", {"tls.crt": own.cert, "tls.key": own.key}))
    upgrade({"tls": {"mode": "secret", "secretName": "own", "caBundle": own.cert.read_text()}}, "--force-conflicts")
    assert release.ca_bundle() == own.cert.read_text()
    assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "denied")


def test_argocd_manager_may_be_an_outer_argocd_until_the_values_name_it(cluster, release, upgrade):
    def outer_write():
        obj = managed("outer", "v1", "ConfigMap", "outer", "team-a")
        return cluster.api.impersonating(MANAGER).create(obj, dryRun="All", fieldManager="kubectl")
    replica = release.start()
    assert outer_write().ok and verdict(cluster, "red", MANAGER) == "denied"
    # Argo CD goes on with the sync of a deleted Application, whose tracking id then names nobody.
    succeeded(cluster.api.delete(application("web", "team-a")))
    eventually(lambda: "unattributed" in verdict(cluster, "red", MANAGER), timeout=10)
    assert "unattributed" in outer_write().message
    release.kill(replica)

    add_tenant(cluster)
    upgrade({"argocd": {"controllerUsers": [CONTROLLER, MANAGER]}})
    assert "unattributed" in outer_write().message


def test_a_managed_cluster_needs_only_to_read_from_its_hub(cluster, upgrade):
    cluster.api.apply(ref(RBAC, "ClusterRole", "hub-reader", rules=[
        {"apiGroups": ["argoproj.io", "projectgate.dev"], "verbs": ["list", "watch"],
         "resources": ["applications", "appprojects", "projectpolicies"]},
        {"apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["argocd-cm"], "verbs": ["list", "watch"]}]))
    cluster.api.apply(secret("hub", {"kubeconfig": cluster.service_account("argocd", "edge", "hub-reader")}))
    upgrade({"hub": {"kubeconfigSecret": "hub"}, "cluster": {"server": "https://edge.example.com", "name": "edge"}})
    assert "unattributed" in verdict(cluster, "green", MANAGER)

    moved = {"spec": {"destination": {"server": None, "name": "edge"}}}
    succeeded(cluster.api.patch(application("web", "team-a"), moved))
    wait_for_verdict(cluster, "green", "allowed", MANAGER)
    assert verdict(cluster, "red", MANAGER) == "denied"
    succeeded(cluster.api.delete(application("web", "team-a")))
    add_tenant(cluster)


RECURSE, FILLED_IN = {"directory": {"recurse": True}}, {"directory": {"recurse": True, "jsonnet": {}}}


@pytest.mark.parametrize("before, after, passes", [
    ({"source": RECURSE}, {"source": FILLED_IN}, True),
    ({"sources": [{"ref": "a"}, RECURSE, FILLED_IN]}, {"sources": [{"ref": "a"}, FILLED_IN, FILLED_IN]}, True),
    ({"sourceHydrator": {"drySource": RECURSE}}, {"sourceHydrator": {"drySource": FILLED_IN}}, True),
    ({"source": RECURSE}, {"source": FILLED_IN, "syncPolicy": {"automated": {}}}, False),
    ({"source": RECURSE}, {"source": FILLED_IN, "project": "other"}, False),
    ({"source": RECURSE | {"path": "a"}}, {"source": FILLED_IN | {"path": "b"}}, False),
    ({"source": RECURSE}, {"source": {"directory": {"recurse": True, "jsonnet": {"libs": ["a"]}}}}, False),
    ({"source": RECURSE}, {"source": {"directory": {"exclude": "*", "jsonnet": {}}}}, False),
    ({"source": RECURSE}, {"source": {"directory": {"recurse": True, "exclude": "*"}}}, False),
    ({"source": {}}, {"source": {"directory": {"jsonnet": {}}}}, False),
    ({"source": RECURSE}, {"source": {"plugin": {}}}, False),
    ({"source": RECURSE}, {"sources": [RECURSE]}, False),
    ({"sources": [RECURSE]}, {"sources": [FILLED_IN, RECURSE]}, False),
    ({"sources": [RECURSE] * 17}, {"sources": [RECURSE] * 16 + [{"path": "b"}]}, False),
    ({"sourceHydrator": {"syncSource": {"path": "a"}}}, {"sourceHydrator": {"syncSource": {"path": "b"}}}, False),
])
def test_while_no_replica_runs_the_controller_may_add_only_an_empty_jsonnet(cluster, before, after, passes):
    spec = {"project": "team-a", "destination": {}}
    app = succeeded(cluster.api.create(application("probe", "team-a") | {"spec": spec | before}))
    answer = cluster.api.impersonating(CONTROLLER).replace(app | {"spec": spec | after})
    succeeded(cluster.api.delete(app))
    assert answer.ok if passes else 'failed calling webhook "gate.projectgate.dev"' in answer.message, answer.text


@pytest.fixture(scope="class")
def failing_closed(cluster, release):
    """No replica runs, so an update is refused exactly when it is sent to sync.projectgate.dev."""
    cluster.api.apply(ref("v1", "Secret", "argocd", NAMESPACE, stringData={"token": "unused"}))
    release.install({"plans": {"tokenSecret": "argocd", "unplanned": "deny"}})
    yield
    release.install()


@pytest.mark.usefixtures("failing_closed")
class TestSyncWebhook:
    @pytest.mark.parametrize("stored, patch, sent", [
        ({}, SYNC, True),
        (SYNC, {"operation": {"sync": {"prune": True}}}, True),
        ({}, SYNC | TERMINATING, True),
        ({"spec": {"project": "team-a", "destination": {}}}, SYNC, True),
        ({}, {"spec": {"project": "other"}}, False),
        (SYNC, {"status": {"operationState": {"phase": "Running"}}}, False),
        (SYNC, {"operation": None}, False),
        (SYNC, {"operation": {"retry": {}}} | TERMINATING, False),
        ({"spec": {"project": "team-a", "destination": {"namespace": NAMESPACE}}}, SYNC, False),
        ({"spec": {"project": "team-a", "destination": {"namespace": "argocd"}}}, SYNC, False),
    ])
    def test_only_the_start_of_a_tenants_sync_waits_for_it(self, cluster, stored, patch, sent):
        app = succeeded(cluster.api.create(application("probe", "team-a") | stored))
        answer = cluster.api.patch(app, patch)
        succeeded(cluster.api.delete(app))
        assert 'failed calling webhook "sync.projectgate.dev"' in answer.message if sent else answer.ok, answer.text

    def test_an_application_that_is_being_deleted_is_not_sent(self, cluster):
        app = cluster.api.apply(application("leaving", "team-a"))
        succeeded(cluster.api.patch(app, {"metadata": {"finalizers": ["example.com/hold"]}}))
        succeeded(cluster.api.delete(app))
        succeeded(cluster.api.patch(app, SYNC))
        succeeded(cluster.api.patch(app, {"metadata": {"finalizers": None}}))

    def test_every_webhook_gets_the_self_managed_ca(self, cluster, release):
        replica = release.start()
        webhooks = cluster.api.get(ref(*WEBHOOKS, NAME))["webhooks"]
        assert len(webhooks) == 4 and len({webhook["clientConfig"]["caBundle"] for webhook in webhooks}) == 1
        release.kill(replica)


def test_an_upgrade_closes_the_gate_again_after_the_glass_was_broken(cluster, release):
    replica = release.start()
    succeeded(cluster.api.delete(ref(*WEBHOOKS, NAME)))
    wait_for_verdict(cluster, "red", "allowed")
    release.install()
    wait_for_verdict(cluster, "red", "denied")
    release.kill(replica)


def test_uninstalling_opens_the_gate_and_keeps_the_policies(cluster, release):
    assert "failed calling webhook" in verdict(cluster, "red")
    release.uninstall()
    assert verdict(cluster, "red") == "allowed"
    assert cluster.api.get(ref("v1", "Secret", "projectgate-tls", NAMESPACE)) is None

    release.install()
    replica = release.start()
    assert verdict(cluster, "red") == "denied"
    release.kill(replica)


def test_failing_closed_stops_changes_to_applications_but_no_repair_and_no_bookkeeping(cluster, release):
    def annotations(**added):
        return {"metadata": {"annotations": added}}
    crowded = application("crowded", "team-a")
    crowded["metadata"]["annotations"] = {f"{number:x}": "" for number in range(40_000)}
    tenant, running, own = application("closed", "team-a"), application("running", "team-a") | SYNC, application(
        "own", "platform", namespace=NAMESPACE)
    tenant["metadata"]["annotations"] = {"kept": "1"}
    cluster.api.apply(tenant, running, own)
    succeeded(cluster.api.create(crowded))
    release.install({"webhook": {"applicationFailurePolicy": "Fail"}})
    move, edit = {"spec": {"project": "default"}}, {"spec": {"revisionHistoryLimit": 1}}
    status = {"status": {"health": {"status": "Healthy"}}}
    respelled = TERMINATING | {"operation": {"retry": {}}, "spec": {"syncPolicy": {}}}
    planted = {"status": {"operationState": {"phase": "Running", "operation": {"sync": {"manifests": ["{}"]}}}}}

    def is_stopped(obj, patch, user=""):
        answer = cluster.api.impersonating(user).patch(obj, patch, dryRun="All")
        assert answer.ok or 'failed calling webhook "applications.projectgate.dev"' in answer.message, answer.text
        return not answer.ok
    stopped = [(tenant, move), (tenant, edit), (tenant, SYNC), (tenant, {"metadata": {"labels": {"a": "b"}}}),
               (tenant, annotations(new="1")), (tenant, annotations(kept="2")), (tenant, annotations(kept=None)),
               (crowded, annotations(new="1")), (own, move), (own, {"spec": {"destination": {"namespace": "team-a"}}}),
               (tenant, {"spec": {"destination": {"namespace": NAMESPACE}}}), (running, respelled),
               (running, TERMINATING | move, ARGOCD_SERVER), (running, planted)]
    passed = [(tenant, status), (crowded, status), (tenant, {"metadata": {"finalizers": ["example.com/a"]}}),
              (tenant, annotations(**{"argocd.argoproj.io/refresh": "hard", "notified.notifications.argoproj.io": "{}"})),
              (running, {"operation": None}), (running, TERMINATING), (running, respelled, ARGOCD_SERVER),
              (running, planted, CONTROLLER), (own, edit), (own, SYNC)]
    assert [write[1:] for write in stopped if not is_stopped(*write)] == []
    assert [write[1:] for write in passed if is_stopped(*write)] == []
    assert not cluster.api.create(application("another", "platform", namespace=NAMESPACE)).ok
    succeeded(cluster.api.patch(colour_policy(), {"spec": {"mode": "warn"}}, dryRun="All"))

    # Each write that is due reaches one of the two webhooks, and the others reach neither.
    replica = release.start()
    assert not any(is_stopped(*write) for write in [(tenant, edit), (own, edit), (tenant, status)])
    assert replica.metric("projectgate_application_reviews_total") == 2
    release.kill(replica)
    for obj in (tenant, running, own, crowded):
        succeeded(cluster.api.delete(obj))
    release.install()
