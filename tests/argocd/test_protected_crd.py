"""The example that protects pre-installed CRDs, served from its files to a real API server."""

import copy

import pytest
import yaml

from harness import ROOT
from harness.api import succeeded
from harness.binary import CONTROLLER

EXAMPLE = ROOT / "examples/protect-crds"
OWN, PREINSTALLED = (yaml.safe_load((EXAMPLE / name).read_text()) for name in ("allowed.yaml", "denied.yaml"))
MESSAGE = "The platform team owns the pre-installed CRDs."
TRACKING_ID = "argocd.argoproj.io/tracking-id"
PLATFORM = """
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: platform, namespace: argocd}
spec:
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: platform, namespace: argocd}
spec: {project: platform, destination: {name: in-cluster}}
status: {resources: []}
"""


@pytest.fixture(scope="module")
def controller(cluster, module_serve, certificate, tmp_path_factory):
    platform = tmp_path_factory.mktemp("platform") / "platform.yaml"
    platform.write_text(PLATFORM)
    cluster.api.apply(PREINSTALLED)
    webhook = module_serve("-p", EXAMPLE, "-p", platform, *certificate.flags)
    cluster.register_webhook(webhook.url + "/validate", certificate.cert)
    return cluster.api.impersonating(CONTROLLER)


def changed(crd, tracked_by=""):
    crd = copy.deepcopy(crd)
    crd["spec"]["names"]["shortNames"] = ["changed"]
    if tracked_by:
        name = crd["metadata"]["name"]
        crd["metadata"]["annotations"] = {TRACKING_ID: f"{tracked_by}:apiextensions.k8s.io/{crd['kind']}:/{name}"}
    return crd


@pytest.mark.parametrize("forged_owner", ["", "platform", "missing"])
def test_overwriting_it_is_refused_whatever_id_it_is_given(cluster, controller, forged_owner):
    answer = controller.try_apply(changed(PREINSTALLED, forged_owner))
    assert answer.status == 403 and MESSAGE in answer.message
    assert "shortNames" not in cluster.api.get(PREINSTALLED)["spec"]["names"]


def test_deleting_it_is_refused(cluster, controller):
    collection = controller.path(PREINSTALLED, named=False)
    selector = "metadata.name=" + PREINSTALLED["metadata"]["name"]
    for answer in (controller.delete(PREINSTALLED), controller.request("DELETE", collection, fieldSelector=selector)):
        assert answer.status == 403 and MESSAGE in answer.message
    assert "deletionTimestamp" not in cluster.api.get(PREINSTALLED)["metadata"]


def test_the_tenants_own_crd_can_be_made_changed_and_deleted(controller):
    succeeded(controller.create(OWN))
    succeeded(controller.try_apply(changed(OWN)))
    succeeded(controller.delete(OWN))


def test_other_users_may_change_it(cluster, controller):
    operator = cluster.api.impersonating("system:serviceaccount:default:operator")
    succeeded(operator.try_apply(changed(PREINSTALLED), dryRun="All"))
