"""What `adoption: deny` lets a tenant do to Namespaces, with the marks that Argo CD really leaves on them."""

import pytest

from harness.api import ref
from harness.tenancy import config_map
from harness.waiting import eventually
from whole_syncs.gate import refused_sync

pytestmark = pytest.mark.usefixtures("gate")


def namespace(name, **labels):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}


def test_a_hand_made_namespace_cannot_be_taken(cluster, deploy):
    cluster.api.namespaces("billing")
    app = deploy("taker", "team-c", [namespace("billing")])
    # A plan knows the objects of Argo CD's last comparison, which can come before its watch has the new Namespace.
    eventually(lambda: app.refreshed_live_states()[0] != "null", "the live Namespace")
    findings = refused_sync(app)
    assert "Namespace billing: this object exists and no Application manages it" in findings


def test_a_tenant_keeps_the_namespaces_that_it_made(cluster, deploy):
    def label_of(name):
        return cluster.api.get(ref("v1", "Namespace", name))["metadata"]["labels"].get("step")
    app = deploy("maker", "team-c", [config_map("a"), namespace("team-c-listed", step="1")], "CreateNamespace=true",
                 namespace="team-c-made").sync()
    for step in "23":
        app.manifest["spec"]["syncPolicy"]["managedNamespaceMetadata"] = {"labels": {"step": step}}
        app.publish([config_map("a", step), namespace("team-c-listed", step=step)])
        app.sync()
        assert (label_of("team-c-made"), label_of("team-c-listed")) == (step, step)

    app.publish([config_map("a"), namespace("team-c-made", step="4")])
    app.start_sync(prune=True)
    eventually(lambda: "deletionTimestamp" in cluster.api.get(ref("v1", "Namespace", "team-c-listed"))["metadata"],
               "the pruning", 180)
    eventually(lambda: label_of("team-c-made") == "4", "the manifest of the created Namespace")
