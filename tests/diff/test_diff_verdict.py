"""The verdict is that of the whole sync, and what a preview hides is never a denial."""

import copy
import json

import pytest

from harness.api import ref
from harness.argocd import app_project
from harness.chart import project_policy
from harness.tenancy import annotated
from previews import DEPLOYMENT, OUTSIDE, app, chart, config_map, edited, write

EVERY_WRITE = {"group": "*", "kind": "*", "operations": ["CREATE", "UPDATE", "DELETE"],
               "validation": [{"jq": "false", "messageJq": "$operation"}]}
RESPECT = {"syncOptions": ["RespectIgnoreDifferences=true"]}


def policy_file(folder, *entries, settings=None):
    argocd_cm = ref("v1", "ConfigMap", "argocd-cm", "argocd", data=settings or {})
    return "-p", write(folder / "policy.yaml", app_project("team"), project_policy("team", require=list(entries)), argocd_cm)


def rule(group, kind, jq):
    return {"group": group, "kind": kind, "validation": [{"jq": jq, "message": "No."}]}


@pytest.fixture
def preview(diff, repository):
    """preview(live objects, proposed objects, *flags, **spec)"""
    def run(before, after, *flags, **spec):
        repository.commit({"old/all.yaml": before, "new/all.yaml": after})
        live = edited(app(repository.url, "old"), spec)
        return diff(live, edited(live, path="new"), *flags)
    return run


def messages(report):
    return {each["name"]: [finding["message"] for finding in each["findings"]]
            for each in report["changes"] + report.get("unchanged", [])}


SAME = [config_map("same"), annotated(config_map("hook"), hook="PreSync"),
        annotated(config_map("cleaned"), hook="Sync", hook_delete_policy="HookSucceeded"),
        annotated(config_map("forced"), sync_options="Force=true,Replace=true"),
        ref("v1", "Endpoints", "excluded")]
HOOKS = {"hook": ["DELETE", "CREATE"], "cleaned": ["CREATE", "DELETE"], "unskipped": ["CREATE", "UPDATE"],
         "kept": [], "old-hook": []}
APPLIED = {"same": ["UPDATE"], "forced": ["DELETE", "CREATE"]}


@pytest.mark.parametrize("sync_policy, expected", [
    ({}, APPLIED | {"gone": ["DELETE"]}),
    ({"automated": {"prune": True}}, APPLIED | {"gone": ["DELETE"]}),
    ({"automated": {}}, APPLIED | {"gone": []}),
    ({"syncOptions": ["ApplyOutOfSyncOnly=true", "Prune=false"]}, {"gone": []}),
], ids=["by hand", "pruning", "not pruning", "out of sync only"])
def test_each_write_of_the_sync_is_judged(preview, tmp_path, sync_policy, expected):
    before = [*SAME, config_map("gone"), annotated(config_map("kept"), sync_options="Prune=false"),
              annotated(config_map("unskipped"), hook="Skip"), annotated(config_map("old-hook"), hook="Sync")]
    flags = policy_file(tmp_path, EVERY_WRITE, settings={"resource.exclusions": "[{kinds: [Endpoints]}]"})
    assert messages(preview(before, [*SAME, config_map("unskipped")], *flags, syncPolicy=sync_policy).report) == HOOKS | expected


def test_a_server_side_apply_drops_what_the_manifest_drops(preview, tmp_path):
    result = preview([config_map("a", needed="1", other="1")], [config_map("a", other="1")],
                     *policy_file(tmp_path, rule("", "ConfigMap", ".data.needed != null")),
                     syncPolicy={"syncOptions": ["ServerSideApply=true"]})
    assert not result.report["allowed"]


def scaled(replicas, *images):
    made = copy.deepcopy(DEPLOYMENT)
    made["spec"]["replicas"] = replicas
    made["spec"]["template"]["spec"]["containers"] = [{"name": image.partition(":")[0], "image": image} for image in images]
    return made


SIDECAR = '.spec.template.spec.containers[] | select(.name == "side") | .image'
FIELDS = {"jsonPointers": ["/spec/replicas"], "jqPathExpressions": [SIDECAR]}
OWN = {"ignoreDifferences": [{"group": "apps", "kind": "Deployment", **FIELDS}]}


@pytest.mark.parametrize("spec, settings", [
    (OWN, {}),
    ({}, {"resource.customizations.ignoreDifferences.apps_Deployment": json.dumps(FIELDS)}),
    ({}, {"resource.customizations": json.dumps({"*/*": {"ignoreDifferences": json.dumps(FIELDS)}})}),
], ids=["the Application's", "argocd-cm's", "in one key"])
def test_ignored_fields_are_hidden_unless_they_are_written_and_denied(preview, tmp_path, spec, settings):
    flags = policy_file(tmp_path, rule("apps", "Deployment", '.spec.replicas < 3 and all(containers; .image != "side:9")'),
                        settings=settings)
    before = [scaled(1, "web:1", "side:1")]
    assert preview(before, [scaled(2, "web:1", "side:2")], *flags, **spec).code == 0
    denied = preview(before, [scaled(9, "web:1", "side:1")], *flags, **spec)
    assert (denied.report["allowed"], denied.lines("+")) == (False, ["replicas: 9"])
    respected = preview(before, [scaled(9, "web:2", "side:9")], *flags, **spec, syncPolicy=RESPECT)
    assert (respected.report["allowed"], respected.lines("+")) == (True, ["- image: web:2"])


def test_an_ignore_expression_that_is_broken_or_rewrites_a_secret_shows_no_value(preview):
    before, after = ([ref("v1", "Secret", "a", stringData={"key": OUTSIDE + end})] for end in "12")
    expressions = [".a[", ".kind", ".apiVersion", ".", ".a) as $p | .metadata.labels = .stringData | (., ["]
    result = preview(before, after, ignoreDifferences=[{"kind": "Secret", "jqPathExpressions": expressions}])
    assert list(result.changes) == ["modify Secret a"] and OUTSIDE not in result.output
    assert 'the jq expression ".a[" does not compile' in result.stderr


def test_hide_drops_noise_but_no_finding(preview, tmp_path):
    def side(version):
        def labelled(obj):
            return obj | {"metadata": obj["metadata"] | {"labels": {"helm.sh/chart": f"web-{version}"}}}
        return [labelled(config_map("noise")), labelled(config_map("denied")),
                labelled(config_map("real", a=f"v{version}", **dict.fromkeys("bcdefgh", "same")))]
    flags = policy_file(tmp_path, rule("", "ConfigMap", '.metadata.name != "denied"'))
    result = preview(side(1), side(2), "--hide", "helm.sh/*", *flags)
    assert (result.lines("+"), result.report["hidden"]) == (["helm.sh/chart: web-2", "a: v2"], 1)
    assert preview(side(1)[:1], side(2)[:1], "--hide", "helm.sh/chart").code == 0


def test_fail_on_ignored_counts_a_change_that_the_caller_may_not_preview(diff, manifests):
    live = app(manifests.url, "chart", targetRevision=manifests.git("rev-parse", "HEAD"))
    manifests.commit({"chart/.argocd-source.yaml": "helm: {valueFiles: [large.yaml]}"})
    flags = ("--access", "get", "--fail-on", "denial")
    assert diff(live, edited(live, path="plain"), *flags).code == 0
    assert [diff(live, proposed, *flags, "--fail-on", "ignored").code
            for proposed in (live, edited(live, path="plain"), edited(live, targetRevision="main"))] == [0, 1, 1]


def test_a_finding_on_helm_output_names_its_template(diff, repository, tmp_path):
    repository.commit(chart("web", json.dumps(config_map("a"))))
    live = app(repository.url, "web")
    flags = policy_file(tmp_path, EVERY_WRITE)
    assert diff([], live, *flags).report["changes"][0]["template"] == "web/templates/all.yaml"
    assert diff(live, live, *flags, output="text").stdout.startswith("sync ConfigMap team/a (web/templates/all.yaml)\n")
    assert "From <code>web/templates/all.yaml</code>" in diff(live, live, *flags, output="markdown").stdout


def test_the_repair_of_a_broken_branch_is_previewed(diff, repository):
    synced = repository.commit(chart("web", json.dumps(config_map("a", key="old"))))
    live = app(repository.url, "web", targetRevision=repository.commit({"web/templates/all.yaml": "{{ fail `broken` }}"}))
    repair = edited(live, targetRevision=repository.commit(chart("web", json.dumps(config_map("a", key="new")))))
    get = ("--access", "get")
    without_history = diff(live, repair)
    assert list(without_history.changes) == ["add ConfigMap a"] and "broken" in without_history.stderr
    diff(live, repair, *get).assert_fails("the live Application", "broken")

    live["status"] = {"history": [{"revision": synced, "source": live["spec"]["source"]}]}
    assert [diff(live, repair, *flags).lines("-") for flags in ((), get)] == [["key: old"]] * 2
    diff(live, edited(repair, helm={"values": "a: b"}), *get).assert_fails("the live Application", "broken")
    diff(live, live).assert_fails("broken")


def test_a_comment_on_many_applications_fits_and_puts_denials_first(diff, repository, tmp_path):
    names = [f"app-{number:03}" for number in range(200)]
    repository.commit({"parent/all.yaml": [app(repository.url, "child", name) for name in names],
                       "child/all.yaml": config_map("a", text="line\n" * 100)})
    flags = policy_file(tmp_path, rule("", "ConfigMap", f'$app != "{names[-1]}"'))
    markdown = diff([], app(repository.url, "parent"), "--recursive", *flags, output="markdown").stdout
    assert len(markdown) < 65536 and "of 201 Applications, 201 added" in markdown
    assert f"<b>denied:</b> add <code>ConfigMap team/a</code> in <code>argocd/{names[-1]}" in markdown[:500]
