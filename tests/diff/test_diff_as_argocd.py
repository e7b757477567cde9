"""What Argo CD reads, and what it refuses. Each result in CASES is that of a real repo server and controller."""

import json
import shutil

import pytest

from harness.argocd import app_project
from harness.git import Repository
from previews import OUTSIDE, app, chart, config_map, edited, write

VALUES = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: {v: '{{ toJson .Values }}'}}"
MAKE = "function(name, data={}) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}, data: data}"
PLUGINS = [{"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": name},
            "spec": {"discover": discover, "generate": {"command": ["echo", json.dumps(config_map(name, a="b"))]}}}
           for name, discover in {"picky": {"fileName": "*.picky"}, "anywhere": {}}.items()]


def overriding(text):
    return {**chart(".", VALUES, name="chart"), ".argocd-source.yaml": text}


def with_metadata(**metadata):
    return {"a.yaml": {**config_map("a", a="b"), "metadata": {"name": "a", **metadata}}}


# The files of the source's folder, its settings, and each ConfigMap's data by name or else a part of the error.
CASES = {
    "keys-in-any-case": (overriding("Helm: {RELEASENAME: own, parameters: [{Name: a, value: '1', forcestring: true}]}"),
                         {}, {"own": {"v": '{"a":"1"}'}}),
    "wrong-type-in-any-case": (overriding("helm: {releasename: [a]}"), {}, "helm.releaseName: expected string"),
    "null-removes-nothing": (overriding("helm: {releaseName: null}"), {"helm": {"releaseName": "kept"}},
                             {"kept": {"v": "{}"}}),
    "items-keep-their-fields": (overriding("helm: {parameters: [{name: b, value: '2'}]}"),
                                {"helm": {"releaseName": "r", "parameters": [
                                    {"name": "a", "value": "1", "forceString": True}, {"name": "c", "value": "3"}]}},
                                {"r": {"v": '{"b":"2"}'}}),
    "number-as-annotation": (with_metadata(annotations={"port": 80}), {}, 'annotations["port"] must be a string'),
    "null-as-annotation": (with_metadata(annotations={"port": None}), {}, 'annotations["port"] must be a string'),
    "boolean-as-label": (with_metadata(labels={"on": True}), {}, 'labels["on"] must be a string'),
    "null-as-label": (with_metadata(labels={"on": None}), {}, {"a": {"a": "b"}}),
    "stray-json": ({**with_metadata(), "package.json": '{"name": "web"}'}, {}, "package.json: not a Kubernetes object"),
    "excluded-json": ({**with_metadata(), "package.json": "{}"}, {"directory": {"exclude": "*.json"}},
                      {"a": {"a": "b"}}),
    "json-array": ({"a.json": json.dumps([config_map("a")])}, {}, "a.json: not a Kubernetes object"),
    "json-stream": ({"a.json": json.dumps(config_map("a")) * 2}, {}, "exactly one object"),
    "undiscovered-plugin": (with_metadata(), {"plugin": {"name": "picky"}}, "spec.discover of plugin"),
    "plugin-finds-a-folder": ({"a.picky/file": ""}, {"plugin": {"name": "picky"}}, {"picky": {"a": "b"}}),
    "plugin-without-discover": (with_metadata(), {"plugin": {"name": "anywhere"}}, {"anywhere": {"a": "b"}}),
    "jsonnet": ({
        "one.jsonnet": "function(name, count) (import 'make.libsonnet')(name, {sum: '%d' % (count + std.extVar('more')),"
                       " where: std.extVar('where'), text: importstr 'note.txt', order: import 'order.libsonnet'})",
        "many.jsonnet": "local make = import '../lib/make.libsonnet'; // not: import '/old.libsonnet'\n"
                        "[make('first', {a: \"import '/x'\"}), null,"
                        " {apiVersion: 'v1', kind: 'List', items: [make('listed', {a: 'b'})]}]",
        "none.jsonnet": "null", "skipped.jsonnet": "// +argocd:skip-file-rendering\nerror 'ran'", "note.txt": "hello"},
        {"directory": {"jsonnet": {
            "libs": ["lib", "/later"],
            "tlas": [{"name": "name", "value": "one"}, {"name": "count", "value": "1 + 1", "code": True}],
            "extVars": [{"name": "where", "value": "-in=$ARGOCD_APP_NAMESPACE"},
                        {"name": "more", "value": "std.length(import 'order.libsonnet')", "code": True}]}}},
        {"one": {"sum": "7", "where": "-in=team", "text": "hello", "order": "later"}, "first": {"a": "import '/x'"},
         "listed": {"a": "b"}}),
    "jsonnet-map-of-objects": ({"a.jsonnet": "{a: (import '../lib/make.libsonnet')('a')}"}, {}, "with no kind"),
    "jsonnet-nested-array": ({"a.jsonnet": "[[(import '../lib/make.libsonnet')('a')]]"}, {}, "flat array"),
    "jsonnet-error": ({"a.jsonnet": "error 'no colour'"}, {}, "no colour"),
    "jsonnet-library-outside": ({"a.jsonnet": "[]"}, {"directory": {"jsonnet": {"libs": [".."]}}}, "stay inside"),
}
SHARED = {"lib/make.libsonnet": MAKE, "lib/order.libsonnet": "'lib'", "later/order.libsonnet": "'later'"}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("cases"))
    repository.commit(SHARED | {f"{name}/{path}": content for name, (files, _, _) in CASES.items()
                                for path, content in files.items()})
    return repository


def data_of(preview):
    return {each["metadata"]["name"]: each["data"] for each in preview.added_objects()}


@pytest.mark.parametrize("name", CASES)
def test_a_source_renders_or_fails_as_in_argocd(diff, cases, tmp_path, name):
    _, source, expected = CASES[name]
    preview = diff([], app(cases.url, name, **source), "--plugin", write(tmp_path / "plugins.yaml", *PLUGINS))
    if isinstance(expected, str):
        preview.assert_fails(expected)
    else:
        assert data_of(preview) == expected


def test_a_manifest_with_no_metadata_renders_but_is_not_fine(diff, repository, tmp_path):
    policy = write(tmp_path / "policy.yaml", app_project("team"))
    broken = app(repository.url, ".", targetRevision=repository.commit(
        {"a.yaml": config_map("a"), "b.yaml": {"apiVersion": "v1", "kind": "ConfigMap"}}))
    preview = diff([], broken, "-p", policy, "--fail-on", "denial")
    assert (preview.code, list(preview.changes)) == (1, ["add ConfigMap a"])
    assert "b.yaml:1: a ConfigMap has no metadata.name, so the sync will fail" in preview.stderr
    repaired = edited(broken, targetRevision=repository.commit({"b.yaml": None}))
    assert diff(broken, repaired, "-p", policy, "--fail-on", "denial").code == 0


def test_a_fault_in_helms_output_names_its_template(diff, repository):
    repository.commit(chart("web", json.dumps(with_metadata(annotations={"port": 80})["a.yaml"])))
    diff([], app(repository.url, "web")).assert_fails("web/templates/all.yaml: ConfigMap a: metadata.annotations")


def test_another_letter_case_is_no_way_round_the_allow_list(diff, manifests):
    live = app(manifests.url, "chart", targetRevision=manifests.git("rev-parse", "HEAD"))
    manifests.commit({"chart/.argocd-source.yaml": "HELM: {valuefiles: [../private/values.yaml], releasename: own}"})
    proposed = edited(live, targetRevision="main")
    assert OUTSIDE in diff(live, proposed).stdout
    limited = diff(live, proposed, "--access", "get")
    assert OUTSIDE not in limited.output and "helm.valueFiles in .argocd-source.yaml needs update" in limited.output
    assert "add ConfigMap own" in limited.changes


def test_jsonnet_imports_stay_in_the_checkout(diff, repository, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text(OUTSIDE)
    climb = "../" * 12 + str(outside)
    imports = {
        "absolute": f"importstr '{outside}'", "climbing": f'importbin /* a */ # b\n "{climb}"',
        "verbatim": f"@'\\' + importstr@'{outside}'", "after-a-block": f"|||\n  it's\n||| + importstr '{outside}'",
        "escaped": f"importstr '\\u002f{outside}'", "nested": "import '../lib/nested.txt'",
        "by-a-library": "importstr '../../outside.txt'", "after-a-link": "importstr 'root/../outside.txt'",
        "variable": "std.extVar('a')", "name": "std.extVar('a')", "name-as-folder": "0"}
    settings = {"by-a-library": {"libs": ["."]},
                "variable": {"extVars": [{"name": "a", "value": f"importstr '{outside}'", "code": True}]},
                "name-as-folder": {"tlas": [{"name": "a/../b", "value": "0", "code": True}]},
                "name": {"extVars": [{"name": f"a=importstr '{outside}' //", "value": "", "code": True}]}}
    causes = {"escaped": "no escapes", "name": "a name may not", "name-as-folder": "a name may not"}
    (repository.directory / "apps/after-a-link").mkdir(parents=True)
    (repository.directory / "apps/after-a-link/root").symlink_to("../..")
    repository.commit({"apps/lib/nested.txt": f"importstr '{outside}'",
                       **{f"apps/{name}/a.jsonnet": f"error ({code})" for name, code in imports.items()}})
    for name in imports:
        preview = diff([], app(repository.url, f"apps/{name}", directory={"jsonnet": settings.get(name, {})}))
        preview.assert_fails(causes.get(name, "does not stay inside"))
        assert OUTSIDE not in preview.output, name


def test_get_access_imports_only_what_is_in_use_and_the_jsonnet_beside_it(diff, manifests):
    def showing(value):
        return manifests.commit({"web/a.jsonnet": f"(import '../lib/make.libsonnet')('a', {{v: {value}}})"})
    manifests.commit({**SHARED, "private/a.libsonnet": repr(OUTSIDE), "lib/token.txt": OUTSIDE})
    live = app(manifests.url, "web", targetRevision=showing("importstr '../chart/note.txt'"))
    harmless = showing("(importstr '../chart/note.txt') + import '../lib/order.libsonnet'")
    assert diff(live, edited(live, targetRevision=harmless), "--access", "get").code == 1
    for value in ("importstr '../lib/token.txt'", "import '../private/a.libsonnet'"):
        proposed = edited(live, targetRevision=showing(value))
        diff(live, proposed, "--access", "get").assert_fails("the proposal imports", "needs update access")
    assert OUTSIDE in diff(live, proposed).stdout

    coded = edited(live, directory={"jsonnet": {"extVars": [
        {"name": "a", "value": "'$ARGOCD_APP_SOURCE_TARGET_REVISION'", "code": True}]}})
    diff(coded, edited(coded, targetRevision=harmless), "--access", "get").assert_fails("changes the code in")


def test_a_missing_jsonnet_is_named(diff, cases, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("git", "setpriv"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    diff([], app(cases.url, "jsonnet-error"), env={"PATH": tmp_path / "bin"}).assert_fails("apt-get install jsonnet")


def test_kustomize_gets_the_safe_options_of_argocd_cm(diff, repository, tmp_path):
    repository.commit({"web/kustomization.yaml": {"resources": ["../a.yaml"]}, "a.yaml": config_map("a", a="b")})
    proposed = app(repository.url, "web", kustomize={"version": "v5"})
    settings = config_map("argocd-cm", **{"kustomize.buildOptions.v5": "--enable-helm", "kustomize.buildOptions":
                                          "--enable-exec\n--load-restrictor LoadRestrictionsNone"})
    policy = write(tmp_path / "policy.yaml", app_project("team"), settings)
    preview = diff([], proposed, "-p", policy)
    assert data_of(preview) == {"a": {"a": "b"}}
    assert "--enable-exec was left out" in preview.stderr and "buildOptions.v5 in argocd-cm was not" in preview.stderr
    diff([], proposed, "-p", policy, "--kustomize-build-options=--enable-helm").assert_fails("is not in or below")
    assert diff([proposed, settings], proposed).code == 0
