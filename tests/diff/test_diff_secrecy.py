"""Values, credentials and files that a preview must not show."""

import base64
import os
from urllib.parse import quote

import pytest

from harness.git import Repository
from previews import OUTSIDE, FileServer, app, chart, config_map, edited, write

GET = ("--access", "get")


def secret(name, namespace, value):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": namespace},
            "stringData": {"key": value}}


def test_a_file_parameters_name_cannot_escape_its_equals_sign(diff, manifests, tmp_path):
    (tmp_path / "outside").write_text(OUTSIDE)
    parameter = {"name": "a\\", "path": f"b={tmp_path}/outside"}
    live = app(manifests.url, "chart")
    diff(live, edited(live, helm={"fileParameters": [parameter]}), *GET, "--full").assert_fails("in its name")


@pytest.mark.parametrize("files, cause", [
    ({"kustomization.yaml": {"resources": ["a.yaml"]},
      "a.yaml": [secret("same", "one", "marker-1"), secret("same", "two", "marker-2")]}, "ID conflict"),
    ({"kustomization.yaml": {"secretGenerator": [{"name": "a", "literals": ["a=marker-1", "b"]}]}}, "loading KV pairs"),
])
def test_kustomizes_message_shows_no_secret_value(diff, repository, files, cause):
    live = app(repository.url, ".", targetRevision=repository.commit({"kustomization.yaml": {"resources": ["b.yaml"]},
                                                                      "b.yaml": config_map("b")}))
    repository.commit(files)
    preview = diff(live, edited(live, targetRevision="main", kustomize={"namespace": "both"}), *GET)
    preview.assert_fails(cause)
    assert "marker" not in preview.output


def test_a_value_cannot_turn_a_secret_into_an_object_that_is_shown(diff, repository):
    template = """apiVersion: v1
kind: ConfigMap
metadata: {name: open}
data: {user: administrator}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.name }}
data: {password: {{ b64enc .Values.password }}}
stringData: {user: administrator}
"""
    repository.commit(chart("chart", template, "name: login\npassword: marker-password\n"))
    live = app(repository.url, "chart")
    name = "login\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: shown"
    preview = diff(live, edited(live, helm={"valuesObject": {"name": name}}), *GET)
    shown = preview.added_objects()[0]
    assert (shown["data"], shown["stringData"]) == ({"password": "********#1"}, {"user": "administrator"})
    assert base64.b64encode(b"marker-password").decode() not in preview.output


def test_no_credential_is_in_the_environment_of_kustomize(diff, file_server, tmp_path):
    Repository(file_server.folder / "locked").commit({"kustomization.yaml": {"resources": [f"{file_server.url}/base"]}})
    program = tmp_path / "kustomize-v4.5.7"
    program.write_text(f"#!/bin/sh\nenv > {tmp_path}/environment\n")
    program.chmod(0o755)
    url = file_server.url.replace("//", f"//robot:{quote(FileServer.PASSWORD, safe='')}@") + "/locked"
    assert diff([], app(url, ".", kustomize={"version": "v4.5.7"}),
                env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).changes == {}
    environment = (tmp_path / "environment").read_text()
    assert "credential." in environment and "marker-pa" not in environment


def test_an_encoded_path_cannot_lead_from_a_base_in_use_to_another(diff, repository, file_server):
    Repository(file_server.folder / "base.git").commit({"kustomization.yaml": {"resources": ["a.yaml"]},
                                                        "a.yaml": config_map("a")})
    base = f"{file_server.url}/base.git"
    live = app(repository.url, ".", targetRevision=repository.commit({"kustomization.yaml": {"resources": [base]}}))
    repository.commit({"kustomization.yaml": {"resources": [f"{base}/%2e%2e/other//folder"]}})
    diff(live, edited(live, targetRevision="main"), *GET).assert_fails('has a ".." in it')
    assert not any("other" in path for path in file_server.requests)


def test_a_range_carries_no_other_text(diff, manifests):
    manifests.git("tag", "1.0.0")
    live = app(manifests.url, "chart")
    assert diff(live, edited(live, targetRevision="1.*+build"), *GET).changes == {}
    diff(live, edited(live, targetRevision="1.*+/../private"), *GET).assert_fails("is no branch, tag or commit")


def test_get_access_cannot_have_a_plugin_discover_the_source(diff, repository, tmp_path):
    plugin = ("--plugin", write(tmp_path / "plugin.yaml", {
        "kind": "ConfigManagementPlugin", "metadata": {"name": "maker"},
        "spec": {"discover": {"fileName": "*.make"}, "generate": {"command": ["sh", "-c", "cat *.make"]}}}))
    plain, made, remade = (app(repository.url, ".", targetRevision=repository.commit(files))
                           for files in ({"a.txt": ""}, {"a.make": config_map("a")}, {"a.make": config_map("b")}))
    diff(plain, made, *plugin, *GET).assert_fails('would run plugin "maker"', "needs update access")
    assert list(diff(plain, made, *plugin, *GET, "--full").changes) == ["add ConfigMap a"]
    assert "add ConfigMap b" in diff(made, remade, *plugin, *GET).changes
