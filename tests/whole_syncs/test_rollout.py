"""A rule is switched on for tenants who break it already, and who would like to leave it behind."""

import json

from harness.api import ref, succeeded
from harness.argocd import app_project
from harness.chart import project_policy
from harness.tenancy import annotated, config_map, crd, held_job, required
from harness.waiting import eventually
from whole_syncs.gate import contents, refused_sync, set_operation
from whole_syncs.projects import deployment

APPLICATION_SETS = "system:serviceaccount:argocd:argocd-applicationset-controller"
REGISTRY_RULE = "Images must come from ghcr.io."
CRD_RULE = "The platform team owns the pre-installed CRDs."
STAY_RULE = "An Application must stay in its project."
OWNER_RULE = "An Application needs the label owner."
SOURCE_RULE = "A sync must render the repository's root, and bring no manifests of its own."


def web(image="docker.io/web:1", replicas=2):
    obj = deployment("web")
    obj["spec"]["replicas"] = replicas
    obj["spec"]["template"]["spec"]["containers"][0]["image"] = image
    return obj


def test_an_old_violator_can_be_restarted_and_scaled_but_cannot_break_the_rule_anew(cluster, gate, deploy):
    gate.create(app_project("legacy"))
    app = deploy("web", "legacy", [web()]).sync()
    gate.create(project_policy("legacy", existingViolations="allow", require=[
        required("apps", "Deployment", 'all(images; startswith("ghcr.io/"))', REGISTRY_RULE)]))
    live = ref("apps/v1", "Deployment", "web", "legacy-web")

    def act(action, **parameters):
        succeeded(app.request("POST", "/resource/actions/v2", {
            **app.wait_for_node(live), "action": action,
            "resourceActionParameters": [{"name": name, "value": value} for name, value in parameters.items()]}))
        return cluster.api.get(live)["spec"]
    assert "kubectl.kubernetes.io/restartedAt" in act("restart")["template"]["metadata"]["annotations"]
    assert act("scale", replicas="0")["replicas"] == 0
    app.publish([web(replicas=3)])
    app.sync()
    assert cluster.api.get(live)["spec"]["replicas"] == 3
    assert [finding["existing"] for finding in gate.decisions(app)[-1]["findings"]] == [True]
    assert gate.metric("existing_violations_total", project="legacy") >= 3

    assert REGISTRY_RULE in refused_sync(app, revision=app.commit([web("docker.io/web:2")]))
    assert REGISTRY_RULE in refused_sync(app, revision=app.commit([web(), deployment("second")]))
    answer = app.patch_resource(live, {"spec": web("docker.io/web:2")["spec"]})
    assert not answer.ok and REGISTRY_RULE in answer.message


def test_a_pre_installed_crd_is_no_existing_violation(cluster, gate, deploy):
    rule = required("apiextensions.k8s.io", "CustomResourceDefinition", '.spec.group != "base.example.com"', CRD_RULE)
    gate.create(app_project("heir"), project_policy("heir", existingViolations="allow", require=[rule]))
    installed = crd("Backup", "base.example.com")
    cluster.api.apply(installed)
    before = cluster.api.get(installed)
    changed = crd("Backup", "base.example.com", "second")
    app = deploy("crd", "heir", [changed])
    assert CRD_RULE in refused_sync(app)
    forced = annotated(changed, sync_options="Force=true,Replace=true")
    assert CRD_RULE in refused_sync(app, revision=app.commit([forced]))
    assert CRD_RULE in app.patch_resource(installed, {"spec": changed["spec"]}).text
    assert CRD_RULE in app.delete_resource(installed).text
    assert cluster.api.get(installed) == before


def test_no_writer_can_move_an_application_to_the_default_project(cluster, argocd, gate, deploy):
    gate.create(app_project("fenced"),
                project_policy("fenced", applications=[{"jq": ".spec.project == $project", "message": STAY_RULE}]))
    app = deploy("mover", "fenced", [config_map("fine")])
    move = {"spec": {"project": "default"}}
    assert STAY_RULE in argocd.shell("argocd app set mover --project default", check=False).stderr
    assert STAY_RULE in cluster.kubectl("-n", "argocd", "patch", "application", "mover", "--type", "merge",
                                        "-p", json.dumps(move), check=False).stderr
    assert STAY_RULE in cluster.api.impersonating(APPLICATION_SETS).patch(app.manifest, move).message
    assert argocd.app("mover")["spec"]["project"] == "fenced"
    app.sync()


def test_a_rule_sees_what_an_operation_overrides(installed, deploy):
    gate = installed.run()
    rule = '.operation.sync.manifests == null and all(.spec.source, .operation.sync.source // empty; .path == ".")'
    gate.create(app_project("pinned"), project_policy("pinned", applications=[{"jq": rule, "message": SOURCE_RULE}]))
    app = deploy("source", "pinned", [config_map("fine")])
    assert SOURCE_RULE in app.request("POST", "/sync", {"manifests": [json.dumps(config_map("local"))]}).message
    elsewhere = app.manifest["spec"]["source"] | {"path": "other"}
    assert SOURCE_RULE in app.api.patch(app.manifest, {"operation": {"sync": {"source": elsewhere}}}).message
    app.sync()


def test_an_application_that_breaks_a_rule_starts_no_sync_but_can_be_stopped_and_deleted(argocd, gate, deploy):
    gate.create(app_project("orphans"))
    app = deploy("orphan", "orphans", [config_map("fine")]).sync()
    app.publish([config_map("fine", "2"), held_job()])
    app.start_held_sync()
    gate.create(project_policy("orphans", applications=[{"jq": ".metadata.labels.owner != null", "message": OWNER_RULE}]))
    app.terminate()
    argocd.refresh(app.name, kind="hard")

    before = contents(app)
    for answer in (app.request("POST", "/sync", {}), set_operation(app)):
        assert not answer.ok and OWNER_RULE in answer.message
    assert "operation" not in argocd.app(app.name) and contents(app) == before

    succeeded(app.request("DELETE", "?cascade=true&propagationPolicy=background"))
    eventually(lambda: argocd.app(app.name) is None, "the deletion", 180)
    assert "ConfigMap/fine" not in contents(app)
