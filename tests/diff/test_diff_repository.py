"""`diff --repo`, on files."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.argocd import app_project
from harness.binary import run_projectgate
from harness.chart import project_policy
from harness.programs import require_programs
from previews import DEPLOYMENT, Preview, app, chart, config_map, edited, write
from previews.fleets import application_set, few_replicas, git_generator, propose, web_chart

NINE = {"apps/web/values.yaml": "replicas: 9\n"}


@pytest.fixture
def preview(projectgate, repository, tmp_path):
    """preview(live, *flags) previews the branch pr."""
    require_programs("helm", "kustomize")
    repository.commit({**web_chart("apps/web"), **web_chart("apps/api"), "plain/a.yaml": config_map("a")})

    def run(live, *flags, policies=(), url=repository.url, revision="pr", output="json"):
        policy = write(tmp_path / "policy.yaml", app_project("team"), few_replicas(), *policies)
        return Preview(run_projectgate(
            "diff", "--repo", url, "--revision", revision, "--live", write(tmp_path / "live.yaml", *live), "-p", policy,
            "-o", output, "--cache-dir", tmp_path / "cache", *flags))
    return run


def report_of(preview):
    return json.loads(preview.stdout)


def names(preview):
    return [(each["name"].removeprefix("argocd/"), each.get("change", "error" if "error" in each else ""))
            for each in report_of(preview)["applications"]]


def denied(preview):
    return [(each["application"], each["kind"], each["name"]) for each in report_of(preview)["changes"]
            if not each["allowed"]]


@pytest.mark.parametrize("shape", ["plain", "child", "child that is live too", "child of a pinned parent", "set",
                                   "set in a child"])
def test_a_forbidden_value_is_denied_wherever_its_application_comes_from(preview, repository, shape):
    url = repository.url
    web, root = app(url, "apps/web"), app(url, "root", "root")
    fleet = application_set("fleet", url, git_generator(url, "directories", "apps/*"))
    pin = repository.commit({"root/middle.yaml": app(url, "middle", "middle"),
                             "middle/child.yaml": fleet if shape == "set in a child" else web})
    propose(repository, NINE)
    live = {"plain": [web], "child that is live too": [web, root], "set": [fleet],
            "child of a pinned parent": [edited(root, targetRevision=pin)]}.get(shape, [root])
    result = preview(live, "--fail-on", "denial")
    assert (result.code, denied(result)) == (1, [("argocd/web", "Deployment", "web")]), result.output
    assert names(result) == [("web", "")]


def test_only_what_follows_the_base_is_pointed_at_the_revision(preview, repository):
    url, pin = repository.url, repository.git("rev-parse", "HEAD")
    repository.git("branch", "release")
    repository.git("tag", "v1")
    propose(repository, {"plain/a.yaml": config_map("a", key="new")})
    revisions = {"empty": "", "head": "HEAD", "main": "main", "full": "refs/heads/main", "commit": pin, "tag": "v1",
                 "release": "release"}
    live = [app(url, "plain", name, targetRevision=revision) for name, revision in revisions.items()]
    result = preview(live, url=url.upper() + ".git")
    assert ([name for name, _ in names(result)], result.report["skipped"]) == (["empty", "full", "head", "main"], 3)
    assert len(result.report["changes"]) == 4
    assert names(preview(live, "--base", "refs/heads/release")) == [("release", "")]
    pinned = preview(live[4:])
    assert pinned.code == 0 and "no Application follows the default branch" in pinned.stderr


def test_a_value_file_in_a_ref_source_counts(preview, repository):
    pin = repository.commit({"values/web.yaml": "replicas: 2\n"})
    propose(repository, {"values/web.yaml": "replicas: 9\n"})
    web = app(repository.url, "apps/web", helm={"valueFiles": ["$values/values/web.yaml"]})
    web["spec"]["sources"] = [web["spec"].pop("source"), {"repoURL": repository.url, "ref": "values"}]
    assert denied(preview([web])) == [("argocd/web", "Deployment", "web")]
    web["spec"]["sources"][0]["targetRevision"] = pin
    assert "which Argo CD refuses" in report_of(preview([web]))["applications"][0]["error"]


def test_a_parent_adds_removes_moves_and_changes_children(preview, repository):
    url = repository.url
    pinned = app(url, "apps/web", "pinned", targetRevision=repository.git("rev-parse", "HEAD"))
    root, other, gone, moved = (app(url, path, name) for path, name in (
        ("root", "root"), ("other", "other"), ("plain", "gone"), ("plain", "moved")))
    repository.commit({"root/all.yaml": [root, pinned, gone, moved], "other/all.yaml": config_map("b")})
    propose(repository, {
        "root/all.yaml": [root, edited(pinned, helm={"values": "replicas: 9"}), app(url, "nested", "new")],
        "other/moved.yaml": moved, "nested/deep.yaml": app(url, "plain", "deep")})
    result = preview([root, other, pinned, gone, moved])
    assert names(result) == [("deep", "add"), ("gone", "remove"), ("moved", ""), ("new", "add"), ("other", ""),
                             ("pinned", ""), ("root", "")]
    assert denied(result) == [("argocd/pinned", "Deployment", "web")]
    shallow = preview([root], "--max-depth", "1")
    assert shallow.code == 2 and ("deep", "error") in names(shallow)


def test_a_set_gains_and_loses_applications(preview, repository):
    url = repository.url
    propose(repository, {**dict.fromkeys(web_chart("apps/api")), **web_chart("apps/new", 9)})
    result = preview([application_set("fleet", url, git_generator(url, "directories", "apps/*"))])
    assert (names(result), result.report["skipped"]) == ([("api", "remove"), ("new", "add")], 1)
    assert denied(result) == [("argocd/new", "Deployment", "web")]


def test_an_edited_set_is_previewed_by_itself_and_through_its_parent(preview, diff, repository):
    url = repository.url
    before, after = (application_set("fleet", url, {"list": {"elements": [{"name": name}]}}, path="plain",
                                     generated="{{name}}") for name in ("old", "new"))
    root = app(url, "root", "root")
    repository.commit({"root/set.yaml": before})
    propose(repository, {"root/set.yaml": after})
    expected = [("new", "add"), ("old", "remove")]
    assert names(diff(before, after)) == expected
    assert names(preview([root, before])) == [*expected, ("root", "")]
    assert names(diff(root, edited(root, targetRevision="pr"), "--recursive")) == [("root", ""), *expected]
    read_only = preview([root, before], "--access", "get")
    assert [(each["name"], each["ignored"]) for each in read_only.report["applications"]] == [
        ("argocd/root", []), ("argocd/fleet (ApplicationSet)", ["spec"])]


def test_one_that_does_not_render_leaves_the_others(preview, repository):
    propose(repository, {**NINE, "apps/api/templates/all.yaml": "{{ broken"})
    result = preview([app(repository.url, "apps/web"), app(repository.url, "apps/api", "api")])
    assert (result.code, names(result)) == (2, [("api", "error"), ("web", "")])
    assert denied(result) == [("argocd/web", "Deployment", "web")]


@pytest.mark.parametrize("path, good, broken", [
    ("apps/web", {}, {"apps/web/values.yaml": "{broken"}),
    ("code", {"code/main.jsonnet": "import '../lib/web.libsonnet'", "lib/web.libsonnet": json.dumps(DEPLOYMENT)},
     {"lib/web.libsonnet": None})], ids=["Helm", "Jsonnet"])
def test_the_repair_of_a_broken_base_is_previewed(preview, repository, path, good, broken):
    synced = repository.commit(good)
    repository.commit(broken)
    nine = json.dumps(DEPLOYMENT).replace('"replicas": 1', '"replicas": 9')
    propose(repository, {**NINE, "lib/web.libsonnet": nine})
    web = app(repository.url, path)
    unsynced = preview([web])
    assert list(unsynced.changes) == ["add Deployment web"] and not unsynced.report["allowed"]
    assert names(preview([web], "--access", "get")) == [("web", "error")]
    web["status"] = {"history": [{"revision": synced, "source": web["spec"]["source"]}]}
    read_only = preview([web], "--access", "get")
    assert (read_only.lines("-"), denied(read_only)) == (["replicas: 1"], [("argocd/web", "Deployment", "web")])


def test_rules_on_applications_judge_generated_ones_and_children(preview, repository):
    url = repository.url
    repository.commit({"root/a.yaml": config_map("b")})
    propose(repository, {**web_chart("apps/bad-generated"), "root/child.yaml": app(url, "plain", "bad-child")})
    rules = project_policy("names", projects=["team"], applications=[{"jq": '.metadata.name | startswith("bad") | not'}])
    result = preview([app(url, "root", "root"), application_set("fleet", url, git_generator(url, "directories", "apps/*"))],
                     "--fail-on", "denial", policies=[rules])
    assert (result.code, {each["name"]: each["allowed"] for each in result.report["applications"]}) == (
        1, {"argocd/bad-child": False, "argocd/bad-generated": False, "argocd/root": True})


@pytest.mark.parametrize("keeps_objects", [False, True])
def test_a_removed_application_is_judged_by_what_its_deletion_takes(preview, repository, keeps_objects):
    url = repository.url
    propose(repository, dict.fromkeys(web_chart("apps/api")))
    fleet = application_set("fleet", url, git_generator(url, "directories", "apps/*"))
    fleet["spec"]["syncPolicy"] = {"preserveResourcesOnDeletion": keeps_objects}
    rules = project_policy("kept", projects=["team"], require=[
        {"group": "apps", "kind": "Deployment", "operations": ["DELETE"], "validation": [{"jq": "false"}]}])
    result = preview([fleet], "--fail-on", "denial", policies=[rules])
    assert (names(result), result.code) == ([("api", "remove")], 0 if keeps_objects else 1)


def test_fail_on_ignored_counts_an_application_that_the_caller_may_not_create(preview, diff, repository):
    url = repository.url
    root = app(url, "root", "root")
    repository.commit({"root/a.yaml": config_map("b")})
    propose(repository, {"root/child.yaml": app(url, "plain", "new")})
    get = ("--access", "get", "--fail-on", "denial")
    for more, code in [((), 0), (("--fail-on", "ignored"), 1)]:
        assert preview([root], *get, *more).code == code
        assert diff(root, edited(root, targetRevision="pr"), "--recursive", *get, *more).code == code
    assert preview([root], "--fail-on", "ignored").code == 0


def test_with_get_access_a_file_points_a_second_generator_only_at_what_the_change_adds(preview, repository):
    url = repository.url
    matrix = {"matrix": {"generators": [git_generator(url, "files", "inputs/*.yaml"),
                                        git_generator(url, "files", "{{folder}}/settings.yaml")]}}
    matrix["matrix"]["generators"][0]["git"]["pathParamPrefix"] = "input"
    fleet = application_set("fleet", url, matrix, path="apps/web", generated="web")
    fleet["spec"]["template"]["spec"]["source"]["helm"] = {"values": "replicas: {{count}}"}
    repository.commit({"inputs/web.yaml": "folder: own", "own/settings.yaml": "count: 1",
                       "private/settings.yaml": "count: 271828"})
    propose(repository, {"inputs/web.yaml": "folder: private"})
    assert preview([fleet]).lines("+") == ["replicas: 271828"]
    prying = preview([fleet], "--access", "get")
    assert prying.code == 2 and "needs update access" in prying.stdout and "271828" not in prying.output
    for files in ({"own/settings.yaml": "count: 2"}, {"inputs/web.yaml": "folder: new", "new/settings.yaml": "count: 2"}):
        propose(repository, files)
        assert preview([fleet], "--access", "get").lines("+") == ["replicas: 2"]


def test_a_skipped_application_is_judged_only_with_no_skip(preview, repository):
    repository.commit(NINE)
    propose(repository, {"README.md": "words"})
    live = [app(repository.url, "apps/web")]
    skipped = preview(live, "--fail-on", "denial", output="text")
    assert skipped.code == 0 and "1 skipped" in skipped.stdout
    assert names(preview(live, "--no-skip")) == [("web", "")]


def test_a_symlink_that_leads_out_fails_an_application_far_from_it(preview, repository):
    (repository.directory / "link").symlink_to("../outside")
    propose(repository, {})
    assert names(preview([app(repository.url, "plain")])) == [("web", "error")]


def test_renders_that_edit_one_folder_do_not_see_each_other(preview, repository):
    repository.commit({"base/kustomization.yaml": {"resources": ["web.yaml"]}, "base/web.yaml": DEPLOYMENT})
    propose(repository, {"base/web.yaml": {**DEPLOYMENT, "spec": {**DEPLOYMENT["spec"], "replicas": 2}}})
    live = [app(repository.url, "base", f"a{index}", kustomize={"namePrefix": f"a{index}-"}) for index in range(6)]
    assert list(preview(live).changes) == [f"modify Deployment a{index}-web" for index in range(6)]


def test_a_chart_does_not_get_the_dependencies_that_were_built_for_another(preview, repository):
    def on(name):
        return [{"name": name, "version": "1.0.0", "repository": f"file://../{name}"}]
    repository.commit({**web_chart("lib"), **chart("mid", "", dependencies=on("lib")),
                       **chart("top", "", dependencies=on("mid"))})
    propose(repository, {"lib/values.yaml": "replicas: 2\n"})
    live = [app(repository.url, "mid", f"a{index}") for index in range(3)]
    result = preview(live + [app(repository.url, "top", f"top{index}") for index in range(3)])
    assert [each["application"] for each in result.report["changes"]] == ["argocd/a0", "argocd/a1", "argocd/a2"]


def test_an_untouched_parent_is_only_rendered_and_fails_the_run_if_it_cannot_be(preview, repository):
    root = app(repository.url, "root", "root", "unknown-project")
    repository.commit({"root/web.yaml": app(repository.url, "apps/web")})
    propose(repository, NINE)
    assert denied(preview([root])) == [("argocd/web", "Deployment", "web")]
    repository.commit({"root/stray.json": "{}"})
    propose(repository, NINE)
    broken = preview([root])
    assert (broken.code, names(broken)) == (2, [("root", "error")])


def test_a_change_elsewhere_passes_what_could_not_be_previewed(preview, repository):
    url = repository.url
    repository.commit(chart("rollout", "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\n{{ broken"))
    hydrated = app(url, "", "hydrated")
    hydrated["spec"]["sourceHydrator"] = {"drySource": {**hydrated["spec"].pop("source"), "path": "apps/api"}}
    by_plugin = application_set("plugged", url, {"matrix": {"generators": [
        git_generator(url, "directories", "apps/*"), {"plugin": {"configMapRef": {"name": "any"}}}]}})
    owned = app(url, "apps/web")
    owned["metadata"]["ownerReferences"] = [{"kind": "ApplicationSet", "name": "plugged"}]
    live = [app(url, "rollout", "rollout"), hydrated, by_plugin, owned,
            application_set("reviews", url, {"pullRequest": {"github": {"owner": "a", "repo": "b"}}})]
    propose(repository, {"README.md": "words"})
    assert preview(live).code == 0
    propose(repository, {**web_chart("apps/new"), "apps/api/values.yaml": "replicas: 2\n"})
    assert [name for name, change in names(preview(live)) if change == "error"] == ["hydrated", "plugged (ApplicationSet)"]


def test_a_selector_without_clusters_is_no_empty_fleet(preview, repository):
    propose(repository, NINE)
    fleet = application_set("fleet", repository.url, {"clusters": {"selector": {"matchLabels": {"env": "prod"}}}},
                            path="apps/web", generated="{{name}}")
    result = preview([fleet])
    assert result.code == 2 and "no cluster Secret" in result.stdout


def test_a_child_with_an_invalid_name_fails_the_sync(preview, repository):
    repository.commit({"root/a.yaml": config_map("b")})
    propose(repository, {"root/child.yaml": app(repository.url, "plain", "Web_2")})
    assert preview([app(repository.url, "root", "root")], "--fail-on", "denial").code == 1


def test_what_cannot_be_meant_is_an_error(preview, repository):
    propose(repository, NINE)
    live = [app(repository.url, "apps/web")]
    preview(live, url=repository.url + "-other").assert_fails("no Application of --live reads")
    preview(live, revision="typo").assert_fails('--revision: "typo" is no branch')
    preview(live, "--base", "typo").assert_fails('--base: "typo" is no branch')
    preview(live, revision="HEAD").assert_fails("HEAD is the remote's default branch")
    preview(live, "--base", repository.git("rev-parse", "main")).assert_fails("give the branch to merge into")
    preview(live, "--app", "web.yaml").assert_fails("--app does not go with --repo")


class OldService(BaseHTTPRequestHandler):
    """Answers as version 0.1 does to a request without an Application."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        text = b"expected kind Application, of apiVersion argoproj.io/v1alpha1\n"
        self.wfile.write(b"HTTP/1.0 422 Unprocessable\r\nContent-Length: %d\r\n\r\n%s" % (len(text), text))


def test_a_service_that_is_too_old_is_named_as_such(projectgate, certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate.cert, certificate.key)
    with HTTPServer(("127.0.0.1", 0), OldService) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        Preview(run_projectgate("diff", "--repo", "any", "--revision", "pr", "--server-ca", certificate.cert, "--server",
                                f"https://127.0.0.1:{server.server_port}")).assert_fails("upgrade it for --repo")
