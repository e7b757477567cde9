"""A customer who may only get, sync and run a few actions presses Argo CD's own button."""

import json

import pytest
import yaml

from harness.api import ref, succeeded
from harness.argocd import app_project
from harness.binary import BINARY
from harness.chart import project_policy
from harness.tenancy import annotated, config_map, pod_template, required
from harness.waiting import eventually
from whole_syncs.buttons import MARK, install_actions, marks_for, press
from whole_syncs.projects import deployment

TAG_RULE = "An image must not have the tag latest."
RIGHTS = ["get", "sync", "action/apps/Deployment/set-tag", "action//*/shout"]


@pytest.fixture(scope="module")
def customer(cluster, argocd, installed):
    """The account's token."""
    install_actions(argocd, BINARY)
    installed.run().create(app_project("shop"), project_policy("shop", require=[
        required("apps", "Deployment", 'all(images; endswith(":latest") | not)', TAG_RULE)]))
    rights = "".join(f"p, customer, applications, {right}, shop/*, allow\n" for right in RIGHTS)
    for name, data in {"argocd-cm": {"accounts.customer": "apiKey"}, "argocd-rbac-cm": {"policy.shop.csv": rights}}.items():
        succeeded(cluster.api.patch(ref("v1", "ConfigMap", name, "argocd"), {"data": data}))
    token = eventually(lambda: succeeded(argocd.request("POST", "/api/v1/account/customer/token", {})))["token"]
    eventually(lambda: succeeded(argocd.request(
        "GET", "/api/v1/account/can-i/applications/sync/shop/web", token=token))["value"] == "yes", "the rights")
    return token


def test_an_action_with_string_changes_the_object_unless_it_breaks_a_rule(cluster, gate, deploy, customer):
    app = deploy("web", "shop", [deployment("web")]).sync()
    web = ref("apps/v1", "Deployment", "web", "shop-web")
    before = cluster.api.get(web)
    succeeded(press(app, web, "set-tag", customer, tag="2.0"))
    after = cluster.api.get(web)
    assert after["spec"]["template"]["spec"]["containers"][0]["image"].endswith(":2.0")
    assert MARK not in json.dumps(after) and after["metadata"]["annotations"] == before["metadata"]["annotations"]
    assert gate.metric("actions_total", project="shop", result="ran") == 1

    assert TAG_RULE in press(app, web, "set-tag", customer, tag="latest").message
    assert "the tag may hold only" in press(app, web, "set-tag", customer, tag='") --').message
    assert press(app, web, "restart", customer).status == 403
    succeeded(press(app, web, "set-tag", customer, tag="2.0"))
    assert cluster.api.get(web) == after
    succeeded(press(app, web, "restart"))


def test_it_works_on_an_object_whose_status_holds_a_null(cluster, gate, deploy, customer):
    pod = ref("v1", "Pod", "web", spec=pod_template("web")["spec"] | {"automountServiceAccountToken": False})
    app = deploy("pod", "shop", [ref("v1", "ServiceAccount", "default"), pod]).sync()
    live = ref("v1", "Pod", "web", "shop-pod")
    succeeded(cluster.api.patch(live, {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}, "status"))
    assert cluster.api.get(live)["status"]["conditions"][0]["lastProbeTime"] is None
    succeeded(press(app, live, "shout", customer, text="é\n'quiet'"))
    after = cluster.api.get(live)
    assert after["metadata"]["annotations"]["shout"] == "é\n'QUIET'" and MARK not in json.dumps(after)


def test_marks_from_git_run_nothing_and_do_not_stand_in_the_way(cluster, gate, deploy, customer):
    app = deploy("forged", "shop", [config_map("plain"), config_map("replaced")]).sync()
    live = [config_map(name, namespace="shop-forged") for name in ("plain", "replaced")]
    forged = [config_map("plain"), annotated(config_map("replaced"), sync_options="Replace=true")]
    app.publish([marks_for(manifest, cluster.api.get(obj)["metadata"]["uid"]) for manifest, obj in zip(forged, live)])
    app.sync()
    for obj in live:
        annotations = cluster.api.get(obj)["metadata"]["annotations"]
        assert MARK + "name" in annotations and "shout" not in annotations
    succeeded(app.patch_resource(live[0], {"data": {"value": "edited"}}))
    assert "shout" not in cluster.api.get(live[0])["metadata"]["annotations"]
    succeeded(press(app, live[0], "shout", customer, text="pressed"))
    assert cluster.api.get(live[0])["metadata"]["annotations"]["shout"] == "PRESSED"


def test_the_command_runs_the_real_script_of_a_live_objects_stub(cluster, projectgate, gate, deploy, customer):
    deploy("cli", "shop", [config_map("plain")]).sync()
    result = projectgate("action", "run", "shout", "configmap/plain", "-n", "shop-cli", "--param", "text=cli", "--apply",
                         "--lua-allow-openlib", "string", "--kubeconfig", cluster.kubeconfig)
    after = cluster.api.get(config_map("plain", namespace="shop-cli"))
    assert after["metadata"]["annotations"].get("shout") == "CLI" and MARK not in yaml.safe_dump(after), result.stderr


def test_while_projectgate_is_down_no_mark_is_stored(cluster, installed, deploy, customer):
    installed.run()
    app = deploy("down", "shop", [config_map("plain")]).sync()
    live = config_map("plain", namespace="shop-down")
    before = cluster.api.get(live)
    installed.run(replicas=0)
    assert 'failed calling webhook "actions.projectgate.dev"' in press(app, live, "shout", customer, text="a").message
    assert cluster.api.get(live) == before
