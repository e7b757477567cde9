"""Bad input, and what get access cannot reach."""

import base64
import os
from urllib.parse import quote

import pytest

from harness import ROOT
from harness.argocd import app_project
from harness.git import Repository
from previews import OUTSIDE, FileServer, app, chart, config_map, edited, write

GET = ("--access", "get")


def test_the_three_levels_of_access(diff, manifests):
    live = app(manifests.url, "chart")
    proposed = edited(live, {"project": "other"}, helm={"valueFiles": ["../private/values.yaml"], "values": "size: 5"})
    for flags, ignored in {GET: ["spec.project", "spec.source.helm.valueFiles"], (*GET, "--full"): ["spec.project"],
                           (): []}.items():
        preview = diff(live, proposed, *flags)
        assert preview.report["ignored"] == ignored
        assert all(f"the change to {path} needs update access" in preview.stderr for path in ignored)
        assert 'size: "5"' in preview.lines("+")
        assert (OUTSIDE in preview.output) == (flags != GET)


@pytest.mark.parametrize("revision", ["main:private", "main^{tree}", "--upload-pack=touch made", "-h", "gone"])
def test_a_revision_is_only_ever_a_name(diff, manifests, revision):
    live = app(manifests.url, "chart")
    diff(live, edited(live, targetRevision=revision), *GET).assert_fails("is no branch, tag or commit")


def test_text_that_starts_with_a_dash_stays_data(diff, manifests):
    helm = app(manifests.url, "chart", helm={"parameters": [{"name": "text", "value": "--help"}]})
    assert diff([], helm).added_objects()[1]["data"]["text"] == '"--help"'
    diff([], edited(helm, helm={"releaseName": "--help"})).assert_fails('release name "--help"')
    diff([], edited(helm, helm={"releaseName": '{{ "web" }}'})).assert_fails("release name")
    diff([], edited(helm, repoURL="--upload-pack=true")).assert_fails("is not a repository's URL")
    diff([], edited(helm, repoURL="ext::true")).assert_fails("not allowed")
    kustomize = app(manifests.url, "overlay", kustomize={"namePrefix": "--", "images": ["--help:2"]})
    assert list(diff([], kustomize).changes) == ["add Deployment --web"]


def test_kustomize_version_chooses_only_a_numbered_kustomize(diff, manifests, tmp_path):
    program = tmp_path / "kustomize-v4.5.7"
    program.write_text("#!/bin/sh\necho the older one >&2; exit 3\n")
    program.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    diff([], app(manifests.url, "overlay", kustomize={"version": "v4.5.7"}), env=env).assert_fails("the older one")
    preview = diff([], app(manifests.url, "overlay", kustomize={"version": "v4.5.7/../kustomize-v4.5.7"}), env=env)
    assert preview.code == 1 and "plain kustomize was used" in preview.stderr


def test_a_relative_folder_of_path_is_not_the_checkouts(diff, repository):
    planted = repository.directory / "chart/bin/helm"
    planted.parent.mkdir(parents=True)
    planted.write_text("#!/bin/sh\nexit 3\n")
    planted.chmod(0o755)
    repository.commit(chart("chart", ""))
    assert diff([], app(repository.url, "chart"), env={"PATH": f"bin:chart/bin:{os.environ['PATH']}"}).code == 0


UP = "../" * 12


def test_paths_stay_inside_the_checkout(diff, manifests, tmp_path):
    outside = Repository(tmp_path / "outside")
    outside.commit({**chart("chart", ""), "kustomization.yaml": {"resources": []}, "values.yaml": f"colour: {OUTSIDE}"})
    away = f"{UP}{outside.directory}"
    manifests.commit({
        "nested/kustomization.yaml": {"resources": ["../escaping"]}, "escaping/kustomization.yaml":
        {"Resources": [away]}, **chart(
            "umbrella", "", dependencies=[{"name": "chart", "version": "1.0.0",
                                           "repository": f"file://{away}/chart"}])})
    for proposed in [
            app(manifests.url, away),
            app(manifests.url, str(outside.directory)),
            app(manifests.url, "chart", helm={"valueFiles": [f"{away}/values.yaml"]}),
            app(manifests.url, "chart", helm={"fileParameters": [{"name": "a", "path": f"{away}/values.yaml"}]}),
            app(manifests.url, "overlay", kustomize={"components": [away]}),
            app(manifests.url, "nested"),
            app(manifests.url, "umbrella")]:
        diff([], proposed).assert_fails("does not stay inside the repository")

    second_file = f"large.yaml,{outside.directory}/values.yaml"
    manifests.commit({f"chart/{second_file}": "colour: inside"})
    assert '"inside"' == diff([], app(manifests.url, "chart",
                                      helm={"valueFiles": [second_file]})).added_objects()[1]["data"]["colour"]
    second_parameter = {"name": f"a={outside.directory}/values.yaml,b", "path": "note.txt"}
    diff([], app(manifests.url, "chart", helm={"fileParameters": [second_parameter]})).assert_fails("in its name")
    diff([], app(manifests.url, "chart", helm={"valueFiles": [f"file://{away}"]})).assert_fails("only http and https")


@pytest.mark.parametrize("target", ["{outside}", UP + "{outside}", "here/here/../../../outside.yaml"])
def test_a_symlink_may_not_leave_the_checkout(diff, manifests, tmp_path, target):
    outside = write(tmp_path / "outside.yaml", config_map("outside"))
    (manifests.directory / "plain/here").symlink_to(".")
    (manifests.directory / "plain/inside.yaml").symlink_to("deep/c.yaml")
    manifests.commit({})
    assert "add ConfigMap deep" in diff([], app(manifests.url, "plain")).changes
    (manifests.directory / "plain/link.yaml").symlink_to(target.format(outside=outside))
    manifests.commit({})
    diff([], app(manifests.url, "plain")).assert_fails('symlink "plain/link.yaml" does not stay inside')


def test_get_access_cannot_choose_a_file_through_a_variable(diff, manifests):
    live = app(manifests.url, "chart", helm={"valueFiles": ["/$ARGOCD_APP_NAMESPACE/values.yaml"],
                                             "ignoreMissingValueFiles": True})

    def to(namespace):
        return edited(live, {"destination": {**live["spec"]["destination"], "namespace": namespace}})
    diff(live, to("private"), *GET).assert_fails("needs update access")
    diff(live, to("team/../private")).assert_fails("spec.destination.namespace", "not a Kubernetes name")
    assert OUTSIDE in diff(live, to("private")).stdout


def test_get_access_also_limits_the_revisions_own_overrides(diff, manifests):
    live = app(manifests.url, "chart", targetRevision=manifests.git("rev-parse", "HEAD"))
    manifests.commit({
        "chart/.argocd-source.yaml": {"helm": {"valueFiles": ["/private/values.yaml"], "values": "size: 5"}}})
    preview = diff(live, edited(live, targetRevision="main"), *GET)
    assert preview.lines("+") == ['size: "5"']
    assert "helm.valueFiles in .argocd-source.yaml needs update access" in preview.stderr


def test_get_access_reaches_no_new_server(diff, manifests, file_server, tmp_path):
    remote = Repository(file_server.folder / "remote")
    remote.commit({"kustomization.yaml": {"resources": ["a.yaml"]}, "a.yaml": config_map("remote")})
    base = f"{file_server.url}/remote/.git//?ref=main"
    first = manifests.git("rev-parse", "HEAD")
    manifests.commit({
        "overlay/kustomization.yaml": {"resources": [base]}, "base/kustomization.yaml":
        {"patches": [{"path": f"{file_server.url}/patch.yaml"}]},
        **chart("chart", "", dependencies=[{"name": "a", "version": "1.0.0", "repository": file_server.url}])})
    anything = write(tmp_path / "anything.yaml", app_project("team"))
    for path in ("overlay", "base", "chart"):
        live = app(manifests.url, path, targetRevision=first)
        diff(live, edited(live, targetRevision="main"), *GET, "-p", anything).assert_fails("is not used by the live")
    values = edited(live, helm={"valueFiles": [f"{file_server.url}/values.yaml"]})
    diff(live, values, *GET, "--full").assert_fails("is not used by the live")
    assert file_server.requests == []

    listed = write(tmp_path / "listed.yaml", app_project("team", sourceRepos=["*", f"{file_server.url}/**"]))
    live = app(manifests.url, "overlay", targetRevision=first)
    assert "add ConfigMap remote" in diff(live, edited(live, targetRevision="main"), *GET, "-p", listed).changes
    live = app(manifests.url, "overlay")
    assert "add ConfigMap a-remote" in diff(live, edited(live, kustomize={"namePrefix": "a-"}), *GET).changes


def test_the_shipped_helm_plugin_is_bounded_like_a_helm_source(diff, manifests, file_server, tmp_path):
    plugin = ("--plugin", ROOT / "plugins/helm.yaml")
    live = app(manifests.url, "chart", targetRevision=manifests.git("rev-parse", "HEAD"), plugin={
        "name": "projectgate-helm",
        "parameters": [{"name": "helm-parameters", "map": {"size": "7", "colour": "secretKeyRef://keys/colour"}}]})
    data = diff([], live, *plugin).added_objects()[1]["data"]
    assert (data["size"], data["colour"]) == ("7", '"unresolved"')
    for repository, message in [(file_server.url, "is not used by the live"), (f"file://{tmp_path}", "stay inside")]:
        manifests.commit(chart("chart", "", dependencies=[{"name": "a", "version": "1.0.0", "repository": repository}]))
        diff(live, edited(live, targetRevision="main"), *plugin, *GET).assert_fails(message)
    assert file_server.requests == []


def test_a_project_without_a_policy_can_be_denied(diff, manifests, tmp_path):
    arguments = ([], app(manifests.url, "plain"), "-p", write(tmp_path / "project.yaml", app_project("team")))
    assert diff(*arguments).report["allowed"]
    findings = diff(*arguments, "--require-policy").changes["add ConfigMap kept"]["findings"]
    assert [finding["rule"] for finding in findings] == ["policy-required"]


def test_a_mistyped_live_name_is_not_a_new_application(diff, manifests):
    live = app(manifests.url, "plain")
    diff(live, live, "--live-name", "wob").assert_fails("--live-name: there is no Application argocd/wob")


def test_update_access_is_bounded_by_the_project(diff, manifests, tmp_path):
    policy = ("-p", write(tmp_path / "project.yaml", app_project(
        "team", sourceRepos=[manifests.url], destinations=[{"server": "*", "namespace": "team"}])))
    live = app(manifests.url, "plain")
    elsewhere = edited(live, {"destination": {**live["spec"]["destination"], "namespace": "other"}})
    diff(live, edited(live, repoURL=manifests.url + "-other"),
         *policy).assert_fails("not in the sourceRepos of project team")
    diff(live, elsewhere, *policy).assert_fails("not in the destinations of project team")
    diff(live, edited(live, {"project": "other"}), *policy).assert_fails("no AppProject named other")
    diff(live, {**live, "metadata": {"name": "web", "namespace": "team"}}, *policy).assert_fails("sourceNamespaces")
    assert diff([], edited(live, {"destination": {"name": "remote", "namespace": "team"}}), *policy).report["allowed"]
    assert not diff(live, elsewhere, *policy, *GET).changes["add ConfigMap kept"]["allowed"]


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
def test_secret_values_are_masked_and_a_changed_key_shows(diff, repository, output):
    def secret(name, value):
        return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"same": "marker-same"},
                "data": {"rotated": base64.b64encode(value).decode()}}

    live = app(repository.url, ".",
               targetRevision=repository.commit({"a.yaml": [secret("a", b"marker-1"),
                                                            secret("b", b"marker-2")]}))
    repository.commit({"a.yaml": [secret("a", b"marker-3"), secret("c", b"marker-4")]})
    preview = diff(live, edited(live, targetRevision="main"), output=output)
    assert preview.code == 1 and "marker" not in preview.output and "bWFya2Vy" not in preview.output
    assert "(before)" in preview.stdout and "(after)" in preview.stdout


def test_a_password_in_a_url_works_and_is_never_shown(diff, file_server):
    Repository(file_server.folder / "locked").commit({"a.yaml": config_map("a")})

    def with_password(password):
        return app(file_server.url.replace("//", f"//robot:{quote(password, safe='')}@") + "/locked", ".")
    assert list(diff([], with_password(FileServer.PASSWORD)).changes) == ["add ConfigMap a"]
    refused = diff([], with_password("marker-wrong"))
    refused.assert_fails("Authentication failed")
    assert "marker" not in refused.output


def test_a_failed_render_gives_the_tools_message(diff, manifests):
    good = manifests.git("rev-parse", "HEAD")
    manifests.commit({"chart/templates/all.yaml": '{{ fail "no colour given" }}', "base/deployment.yaml": None,
                      "plain/a.yaml": "apiVersion: v1\nkind: [\nmetadata:", "private/chart/a.jsonnet": "{}"})
    for path, phrase in {"chart": "no colour given", "overlay": "deployment.yaml", "plain": "plain/a.yaml:",
                         "private/chart": "must give a Kubernetes object"}.items():
        working, broken = app(manifests.url, path, targetRevision=good), app(manifests.url, path)
        diff(working, broken).assert_fails("the proposed Application argocd/web: spec.source: ", phrase)
    diff(broken, broken).assert_fails("the live Application")
    diff([], app(manifests.url, "missing")).assert_fails('there is no folder "missing"')
    diff([], app(manifests.url + "-missing", ".")).assert_fails("does not appear to be a git repository")


def test_a_renderer_has_a_time_limit(diff, manifests, tmp_path):
    proposed = app(manifests.url, ".", targetRevision=manifests.git("rev-parse", "HEAD"), plugin={"name": "slow"})
    plugin = write(tmp_path / "plugin.yaml", {"kind": "ConfigManagementPlugin", "metadata": {"name": "slow"},
                                              "spec": {"generate": {"command": ["sleep", "600"]}}})
    diff([], proposed, "--plugin", plugin, "--timeout", "2").assert_fails("limit")


@pytest.mark.parametrize("source, message", [
    ({"targetRevision": 1.2}, "spec.source.targetRevision: expected string, found number; put the value in quotes"),
    ({"helm": {"parameters": [{"name": "a", "value": 3}]}}, "spec.source.helm.parameters[0].value: expected string"),
    ({"helm": {"values": {"a": 1}}}, "spec.source.helm.values: expected string, found object"),
    ({"helm": {"skipCrds": True}, "kustomize": {"namePrefix": "a"}}, "a source can be of one type only"),
    ({"repoURL": ""}, "spec.source.repoURL is missing"),
])
def test_a_malformed_application_is_refused_by_field(diff, manifests, source, message):
    diff([], app(manifests.url, "chart", **source)).assert_fails(message)


def test_the_wrong_kind_of_file_is_refused(diff, manifests):
    diff([], config_map("a")).assert_fails("proposed.yaml:1: expected kind Application")
    diff(config_map("a"), app(manifests.url, "plain")).assert_fails("live.yaml:1: --live needs an Application")
    diff(None, app(manifests.url, "plain")).assert_fails("give --live or --server")
    diff([], app(manifests.url, "plain"), "--server", "https://127.0.0.1").assert_fails("leave out --live")
    diff(None, app(manifests.url, "plain"), "--server", "http://127.0.0.1").assert_fails("must start with https://")


def test_an_inline_plugin_that_cannot_be_read_is_not_taken_for_a_path(diff, repository):
    plugin = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: a.yaml\n...\nmore: 1\n"
    repository.commit({"kustomization.yaml": {"transformers": [plugin]}})
    diff([], app(repository.url, ".")).assert_fails("a plugin in the kustomization")
