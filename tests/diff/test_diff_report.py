"""Verdicts beside diffs, in each format."""

import pytest

from harness.argocd import app_project
from harness.chart import project_policy
from previews import app, config_map, edited, write

FEW_REPLICAS = {"group": "apps", "kind": "Deployment", "validation": [
    {"name": "few-replicas", "jq": ".spec.replicas <= 3", "message": "At most <3> replicas."}]}


@pytest.fixture
def policy(tmp_path):
    return "-p", write(tmp_path / "policy.yaml", app_project("team"), project_policy("team", require=[FEW_REPLICAS]),
                       app_project("strict", namespaceResourceBlacklist=[{"group": "apps", "kind": "*"}]))


def scaled(live, count):
    return edited(live, kustomize={"replicas": [{"name": "web", "count": count}]})


def test_a_change_that_breaks_a_rule_shows_the_finding_beside_its_diff(diff, manifests, policy):
    live = app(manifests.url, "overlay")
    preview = diff(live, scaled(live, 5), *policy)
    change = preview.changes["modify Deployment web"]
    assert (preview.code, preview.report["allowed"], change["allowed"]) == (1, False, False)
    assert [(finding["policy"], finding["rule"]) for finding in change["findings"]] == [
        ("ProjectPolicy/team", "few-replicas")]

    text = diff(live, scaled(live, 5), *policy, output="text").stdout
    assert text.startswith(
        "modify Deployment team/web\n"
        "  denied: ProjectPolicy/team, rule few-replicas: At most <3> replicas.\n--- Deployment team/web\n")
    assert "\n-  replicas: 1\n+  replicas: 5\n" in text and text.endswith(
        "\n0 to add, 1 to modify, 0 to remove; 1 denied\n")

    markdown = diff(live, scaled(live, 5), *policy, output="markdown").stdout
    assert "<b>denied:</b> modify <code>Deployment team/web</code>" in markdown
    assert "At most &lt;3&gt; replicas.</code></li>\n</ul>\n\n```diff\n--- Deployment team/web\n" in markdown


def test_fail_on_denial_lets_an_allowed_change_pass(diff, manifests, policy):
    live = app(manifests.url, "overlay")
    assert [diff(live, scaled(live, count), *policy, "--fail-on", "denial").code for count in (2, 5)] == [0, 1]
    assert diff(live, scaled(live, 2), *policy).code == 1


def test_an_object_that_breaks_a_rule_may_still_be_removed(diff, manifests, policy):
    live = scaled(app(manifests.url, "overlay"), 5)
    assert diff(live, app(manifests.url, "plain"), *policy).changes["remove Deployment web"]["allowed"]


def test_a_move_to_another_project_judges_unchanged_objects(diff, manifests, policy):
    live = app(manifests.url, "overlay")
    preview = diff(live, edited(live, {"project": "strict"}), *policy)
    assert (preview.code, preview.report["allowed"], preview.changes) == (1, False, {})
    assert [(each["name"], each["allowed"]) for each in preview.report["unchanged"]] == [("web", False)]


def test_defaults_count_in_the_verdict_but_do_not_show_in_the_diff(diff, manifests, tmp_path):
    rule = {"group": "apps", "kind": "Deployment", "validation": [{"jq": ".spec.revisionHistoryLimit <= 3"}]}
    project = write(tmp_path / "project.yaml", app_project("team"), project_policy("team", require=[rule]))
    arguments = ([], app(manifests.url, "base"), "-p", project)
    defaulted, as_written = diff(*arguments), diff(*arguments, "--no-defaults")
    assert (defaulted.report["allowed"], as_written.report["allowed"]) == (False, True)
    assert defaulted.added_objects() == as_written.added_objects()
    assert "revisionHistoryLimit" not in defaulted.added_objects()[0]["spec"]


def test_objects_are_paired_by_identity(diff, repository):
    hook = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "hook-"}}
    scaler = {"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}}
    live = app(repository.url, ".",
               targetRevision=repository.commit({"a.yaml": [hook, scaler, config_map("twice", a="last")]}))
    repository.commit({
        "a.yaml": [config_map("twice", a="first"), {**scaler, "apiVersion": "autoscaling/v2"}, hook, hook], "b.yaml":
        config_map("twice", a="last")})
    preview = diff(live, edited(live, targetRevision="main"))
    assert list(preview.changes) == ["modify HorizontalPodAutoscaler web", "add Job hook-"]
    assert "ConfigMap team/twice is rendered more than once" in preview.stderr


def test_a_manifests_text_cannot_break_out_of_the_report(diff, repository):
    repository.commit({"a.yaml": config_map("<img>\x1b[2J", text="a\n```\n@everyone\n")})
    markdown = diff([], app(repository.url, "."), output="markdown").stdout
    assert "\n````diff\n" in markdown and "<code>ConfigMap team/&lt;img&gt;" in markdown
    assert "\x1b" not in markdown + diff([], app(repository.url, "."), output="text").stdout


def test_markdown_fits_in_a_comment(diff, repository):
    repository.commit({"a.yaml": [config_map("large", text="line\n" * 20000), config_map("small", text="shown")]})
    markdown = diff([], app(repository.url, "."), output="markdown").stdout
    assert len(markdown) < 65536 and "too long for a comment" in markdown and "text: shown" in markdown


def test_a_manifest_that_argocd_never_applies_is_shown_but_not_judged(diff, repository, tmp_path):
    def made(name, hook=None):
        annotations = {"argocd.argoproj.io/hook" if hook == "Skip" else "helm.sh/hook": hook} if hook else {}
        return {**config_map(name), "metadata": {"name": name, "annotations": annotations}}
    rule = {"group": "", "kind": "ConfigMap", "operations": ["CREATE", "UPDATE", "DELETE"],
            "validation": [{"jq": "false", "messageJq": "$operation"}]}
    policy = write(tmp_path / "all.yaml", app_project("team"), project_policy("team", require=[rule]))
    before = [made("gone", "test"), made("now-real", "test"), made("now-test"), made("now-skipped"),
              made("was-skipped", "Skip")]
    after = [made("new", "test"), made("cleanup", "pre-delete"), made("now-real"), made("now-test", "test"),
             made("now-skipped", "Skip")]
    live = app(repository.url, ".", targetRevision=repository.commit({"a.yaml": before}))
    preview = diff(live, edited(live, targetRevision=repository.commit({"a.yaml": after})), "-p", policy)
    assert {change["name"]: [each["message"] for each in change["findings"]] for change in preview.changes.values()} == {
        "gone": [], "new": [], "cleanup": ["CREATE"], "now-real": ["CREATE"], "now-test": ["DELETE"], "now-skipped": [],
        "was-skipped": ["DELETE"]}


def test_a_kind_that_the_project_lists_as_cluster_scoped_is_judged_as_one(diff, repository, tmp_path):
    policy = write(tmp_path / "all.yaml", app_project("team", clusterResourceBlacklist=[{"group": "*", "kind": "Widget"}]))
    repository.commit({"a.yaml": {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}}})
    preview = diff([], app(repository.url, "."), "-p", policy)
    assert not preview.report["allowed"] and "assumed to be cluster-scoped" in preview.stderr
