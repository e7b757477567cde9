"""Each kind of source, on real repositories."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.git import Repository
from previews import FILES, VALUES_TEMPLATE, FileServer, app, chart, config_map, edited, run_diff, write


def test_a_helm_change(diff, manifests):
    live = app(manifests.url, "chart")
    preview = diff(live, edited(live, helm={
        "valueFiles": ["large.yaml"], "valuesObject": {"colour": "blue"}, "values": "colour: overruled",
        "parameters": [{"name": "pair", "value": "a,$ARGOCD_APP_NAME"}], "skipCrds": True}))
    assert (preview.code, list(preview.changes)) == (1, ["remove CustomResourceDefinition widgets.example.com",
                                                         "modify ConfigMap web"])
    assert [line.replace("\\", "").replace("'", "").replace('"', "") for line in preview.lines("+")] == [
        "colour: blue", "pair: a,web", "size: 9"]


def test_a_kustomize_change_leaves_the_shared_checkout_as_it_was(diff, manifests):
    live = app(manifests.url, "overlay", kustomize={"commonLabels": {"tier": "old"}})
    preview = diff(live, edited(live, kustomize={"images": ["web:2"], "replicas": [{"name": "web", "count": 3}]}))
    assert list(preview.changes) == ["modify Deployment web"]
    assert [line.replace('"', "") for line in preview.lines("+")] == ["replicas: 3", "- image: web:2"]
    assert "tier: old" in preview.lines("-")


def test_a_directory_change(diff, manifests):
    live = app(manifests.url, "plain", targetRevision=manifests.git("rev-parse", "HEAD"))
    manifests.commit({"plain/a.yaml": [config_map("edited", key="new"), config_map("kept", key="same")],
                      "plain/b.json": None, "plain/d.yaml": config_map("added")})
    preview = diff(live, edited(live, targetRevision="main"))
    assert list(preview.changes) == ["add ConfigMap added", "remove ConfigMap dropped", "modify ConfigMap edited"]
    assert preview.changes["modify ConfigMap edited"]["namespace"] == "team"
    assert "\n-  key: old\n+  key: new\n" in preview.changes["modify ConfigMap edited"]["diff"]


def test_a_multi_source_change_through_a_ref(diff, manifests, tmp_path):
    values = Repository(tmp_path / "values")
    first = values.commit({"env/a.yaml": "colour: green\n", "env/b.yaml": "size: 2\n"})
    values.commit({"env/b.yaml": "size: 3\n"})

    def at(revision):
        return edited(app(manifests.url, "ignored"), {"sources": [
            {"repoURL": manifests.url, "path": "chart", "helm": {"valueFiles": ["$values/env/*.yaml"]}},
            {"repoURL": values.url, "targetRevision": revision, "ref": "values"},
            {"repoURL": manifests.url, "path": "plain"}]})
    preview = diff(at(first), at("main"), "--access", "get")
    assert (preview.lines("-"), preview.lines("+")) == (['size: "2"'], ['size: "3"'])


def test_no_change_is_exit_0(diff, manifests):
    live = app(manifests.url, "overlay")
    preview = diff(live, edited(live, targetRevision="HEAD"))
    assert (preview.code, preview.report["changes"], preview.report["ignored"]) == (0, [], [])


def test_every_spelling_of_a_revision(diff, repository):
    first = repository.commit({"a.yaml": config_map("first")})
    repository.git("tag", "--annotate", "--message", "Release", "v1.2.0")
    repository.git("update-ref", "refs/pull/7/head", repository.commit({"a.yaml": config_map("pull")}))
    repository.git("reset", "--hard", first)
    repository.commit({"a.yaml": config_map("last")})
    for revision, name in {"": "last", "v1.2.0": "first", "1.*": "first", "refs/pull/7/head": "pull", first: "first",
                           first[:8]: "first", "refs/heads/main": "last"}.items():
        assert list(diff([], app(repository.url, ".", targetRevision=revision)).changes) == [f"add ConfigMap {name}"]


def test_clones_are_cached_and_branches_are_not(diff, file_server):
    served = Repository(file_server.folder / "manifests")
    pinned = app(file_server.url + "/manifests", ".", targetRevision=served.commit({"a.yaml": config_map("first")}))
    assert diff(pinned, edited(pinned, targetRevision="main")).code == 0
    file_server.requests.clear()
    assert list(diff([], pinned).changes) == ["add ConfigMap first"]
    assert file_server.requests == []
    served.commit({"a.yaml": config_map("second")})
    assert "add ConfigMap second" in diff(pinned, edited(pinned, targetRevision="main")).changes


def test_runs_at_once_share_a_cache(diff, manifests, tmp_path_factory):
    cache, folders = tmp_path_factory.mktemp("cache"), [tmp_path_factory.mktemp("run") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        previews = pool.map(lambda folder: run_diff(folder, [], app(manifests.url, "plain"), "--cache-dir", cache),
                            folders)
    assert [len(preview.changes) for preview in previews] == [4] * 4


def test_a_helm_repository_with_the_users_own_login(diff, manifests, file_server, tmp_path):
    file_server.publish_chart(manifests.directory / "chart", "1.0.0", "locked")
    manifests.commit({"chart/values.yaml": "colour: red\nsize: 2\n"})
    url = file_server.publish_chart(manifests.directory / "chart", "1.1.0", "locked")
    live = app(url, "", chart="chart", targetRevision="1.0.0")
    diff(live, live).assert_fails("401")
    config = write(tmp_path / "helm.yaml", {"repositories": [
        {"name": "own", "url": url, "username": "robot", "password": FileServer.PASSWORD}]})
    preview = diff(live, edited(live, targetRevision="1.*"), "--access", "get", env={"HELM_REPOSITORY_CONFIG": config})
    assert preview.lines("+") == ['size: "2"']


def test_a_charts_dependencies_are_downloaded(diff, manifests, file_server):
    url = file_server.publish_chart(manifests.directory / "chart", "1.0.0", "charts")
    manifests.commit({**chart("local", json.dumps(config_map("local"))), **chart("umbrella", "", dependencies=[
        {"name": "chart", "version": "1.0.0", "repository": url},
        {"name": "local", "version": "1.0.0", "repository": "file://../local"}])})
    assert {"add ConfigMap web", "add ConfigMap local"} < set(diff([], app(manifests.url, "umbrella")).changes)


def test_submodules_are_checked_out(diff, tmp_path):
    library, parent = Repository(tmp_path / "library"), Repository(tmp_path / "parent")
    pinned = library.commit({"a.yaml": config_map("pinned")})
    library.commit({"a.yaml": config_map("later")})
    (parent.directory / "vendor").mkdir()
    parent.git("update-index", "--add", "--cacheinfo", f"160000,{pinned},vendor")
    parent.commit({".gitmodules": '[submodule "vendor"]\npath = vendor\nurl = ../library\n'})
    assert list(diff([], app(parent.url, "vendor")).changes) == ["add ConfigMap pinned"]


@pytest.fixture
def plugin(tmp_path):
    script = """printf '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "made"},
        "data": {"text": "%s"}}' "$(cat initialised) $ARGOCD_ENV_WORD $PARAM_SOME_LIST_1 ${OUR_TOKEN:-clean}" """
    return write(tmp_path / "plugin.yaml", {
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "maker"},
        "spec": {"version": "v1", "discover": {"fileName": "./*.make"},
                 "init": {"command": ["sh", "-c"], "args": ["echo ready >> initialised"]},
                 "generate": {"command": ["sh", "-c", script]}}})


def test_a_plugin_runs_in_a_clean_environment(diff, repository, plugin):
    repository.commit({"it.make": ""})
    live = app(repository.url, ".")
    proposed = edited(live, plugin={"name": "maker-v1", "env": [{"name": "WORD", "value": "$ARGOCD_APP_NAME"}],
                                    "parameters": [{"name": "some-list", "array": ["a", "b"]}]})
    preview = diff(live, proposed, "--plugin", plugin, env={"OUR_TOKEN": "inherited"})
    assert [line.replace('"', "") for line in preview.lines("-") + preview.lines("+")] == [
        "text: ready   clean", "text: ready web b clean"]
    diff([], proposed).assert_fails('no plugin is named "maker-v1"', "--plugin")


def test_the_repositorys_own_overrides_apply(diff, repository):
    repository.commit({**chart("chart", VALUES_TEMPLATE), "chart/.argocd-source.yaml": {"helm": {"releaseName": "all"}},
                       "chart/.argocd-source-web.yaml": {"helm": {"releaseName": "own"}, "path": "private"}})
    assert list(diff([], app(repository.url, "chart")).changes) == ["add ConfigMap own"]


def test_the_users_git_settings_do_not_change_what_is_rendered(diff, manifests, tmp_path):
    (tmp_path / ".gitconfig").write_text("[core]\nautocrlf = true\n")
    proposed = app(manifests.url, "chart", helm={"fileParameters": [{"name": "note", "path": "note.txt"}]})
    rendered = diff([], proposed, env={"GIT_DIR": tmp_path / "elsewhere"}).added_objects()
    assert json.loads(rendered[1]["data"]["note"]) == FILES["chart/note.txt"]
