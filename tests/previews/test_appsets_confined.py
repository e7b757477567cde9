"""What a tenant's ApplicationSet can reach, and how much it can make. None of this needs a cluster."""

import json
import os
import shutil

import pytest

from harness.argocd import IN_CLUSTER
from harness.git import Repository
from previews.appsets import CREDENTIAL, application_set, cluster_secret, expand, names_in

CONTENT = "marker-inside-a-file"
ONE = [{"list": {"elements": [{"id": "a"}]}}]


def listed(count, key="id", **more):
    return {"list": {"elements": [{key: f"{key}{i}", **more} for i in range(count)]}}


def files(repository, path, revision="main"):
    return {"git": {"repoURL": repository.url, "revision": revision, "files": [{"path": path}]}}


def shown(answer):
    assert "error" not in answer, answer["error"]
    return [list(app["metadata"]["annotations"].values()) for app in answer["applications"]]


def assert_refused(cases):
    """Takes pairs of an ApplicationSet and a part of its error."""
    for answer, (_, reason) in zip(expand(*({"set": made} for made, _ in cases)), cases):
        assert reason in answer.get("error", "")
        assert CONTENT not in answer["error"]


@pytest.fixture(scope="module")
def odd_files(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("odd"))
    repository.commit({
        "good.yaml": f"secret: {CONTENT}\nbad: {CONTENT}_", "alias.yaml": f"a: 1\nb: *{CONTENT}", "text.yaml": CONTENT,
        "large.yaml": "a: " + "x" * 2**20, "many.json": json.dumps([{}] * 10_001),
        "wide.json": json.dumps({"k" * 100_000: list(range(1000))})})
    return repository


def test_a_template_cannot_call_what_reaches_beyond_its_parameters():
    calls = {"include": '{{ include "has" . }}', "tpl": '{{ "x" | tpl }}', "env": '{{if(env "HOME")}}{{end}}',
             "lookup": '{{ $a:=lookup "v1" "Secret" "" "" }}', "expandenv": '{{- /* " */ -}}{{ expandenv "$HOME" }}',
             "getHostByName": '{{ print "\\"" `\\` \'"\' (getHostByName "localhost") }}'}
    assert_refused([(application_set(ONE, go=True, show=[text]), f'no function "{name}"')
                    for name, text in calls.items()])


def test_a_template_sees_nothing_of_helm_and_cannot_call_our_templates():
    seen, called = expand(
        {"set": application_set(ONE, go=True, show=["{{ .Files }}{{ $.Values }}{{ .Template }}{{ keys $ }}"])},
        {"set": application_set(ONE, go=True, show=['{{ template "normalize" (list 0 "a") }}'])})
    assert shown(seen) == [["<<no value><no value><no value>[id]>"]]
    assert "shown-0, line 1: the template failed" in called["error"]


def test_one_application_cannot_change_the_text_of_another():
    breakout = '",\n---\nfilled: "{{ .id }}'
    elements = [{"id": "a", "text": breakout}, {"id": "b", "text": "plain"}]
    texts = ['{{ .text }}{{ define "has" }}{{ end }}{{ define "appset/templates/_t1" }}stolen{{ end }}',
             '{{ .left }}{{ $_ := set . "left" .id }}']
    answer, = expand({"set": application_set([{"list": {"elements": elements}}], "{{ .id }}", texts, go=True)})
    assert shown(answer) == [[f"<{breakout}>", "<<no value>>"], ["<plain>", "<<no value>>"]]


def test_errors_quote_nothing_from_a_file(odd_files):
    good = [files(odd_files, "good.yaml")]
    second = {"list": {"elements": [], "elementsYaml": "*{{secret}}"}}
    assert_refused([
        (application_set([files(odd_files, "alias.yaml")]), '"alias.yaml", line 2: not valid YAML'),
        (application_set([files(odd_files, "text.yaml")]), "must hold a map"),
        (application_set(good, go=True, show=["{{ fail .secret }}"]), "fail was called"),
        (application_set(good, go=True, show=["{{ mustToDate `2006` .secret }}"]), "the template failed"),
        (application_set(good, go=True, show=["{{ range .secret }}{{ end }}"]), "no list or map"),
        (application_set(good, templatePatch="a: *{{secret}}"), "line 1 of the filled patch"),
        (application_set(good, "{{bad}}"), "metadata.name is not a Kubernetes name"),
        (application_set([{"matrix": {"generators": [*good, second]}}]), "elementsYaml must be a YAML list")])


def test_a_git_generator_stays_inside_its_checkout(odd_files, repository, tmp_path):
    outside = tmp_path / "outside.yaml"
    outside.write_text(f"secret: {CONTENT}")
    (repository.directory / "link.yaml").symlink_to(outside)
    repository.commit({})
    assert_refused([(application_set([generator], show=["{{secret}}"]), "does not stay inside the repository")
                    for generator in (files(odd_files, str(outside)), files(odd_files, "a/../../*/good.yaml"),
                                      files(repository, "link.yaml"))])


def test_a_frozen_reach_admits_no_new_repository(odd_files):
    answer, = expand({"set": application_set([files(odd_files, "good.yaml")]), "frozen": True})
    assert "nor named in the sourceRepos of project fleet" in answer["error"]


def test_generators_stop_at_their_limits(odd_files):
    large = listed(1, "large", text="x" * 2**20)
    assert_refused([
        (application_set([{"matrix": {"generators": [listed(101), listed(100, "b")]}}]),
         "spec.generators[0].matrix: makes more parameter sets than the limit of 10000"),
        (application_set([{"matrix": {"generators": [large, listed(100)]}}]),
         "matrix: makes more than the limit of 64 MiB"),
        (application_set([large], show=["{{text}}" * 100]), "limit of 64 MiB"),
        (application_set([files(odd_files, "large.yaml")]), "limit of 1 MiB"),
        (application_set([files(odd_files, "many.json")]), "limit of 10000"),
        (application_set([files(odd_files, "wide.json")]), "limit of 64 MiB"),
        (application_set(ONE, go=True, show=["{{" + "(" * 5000]), "nest deeper than 100")])


def test_mistakes_are_named_by_their_field():
    nested = ONE[0]
    for _ in range(3):
        nested = {"matrix": {"generators": [nested, ONE[0]]}}
    assert_refused([
        (application_set([listed(2)]),
         "parameter set 1 of spec.generators[0] and parameter set 2 of spec.generators[0] both make the Application app"),
        (application_set([{"lists": {}}]), "spec.generators[0] names no generator"),
        (application_set([{"git": {"revision": 1.2}}]), "spec.generators[0].git.revision: expected string"),
        (application_set([nested]), "nest only two deep"),
        (application_set([{**ONE[0], "selector": {"matchExpressions": [{"key": "id", "operator": "Is"}]}}]),
         "spec.generators[0].selector.matchExpressions: the operator"),
        (application_set(ONE, go=True, missingkey="fail"), "spec.goTemplateOptions"),
        (application_set(ONE, go=True, show=["{{ .my-key }}"]), "read it with index"),
        (application_set([{"pullRequest": {}}]), "only Argo CD can run the pullRequest generator")])


def test_cluster_secrets_of_files_give_no_credentials():
    secret = cluster_secret("home", IN_CLUSTER)
    secret["metadata"]["annotations"] = {
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret), "example.com/copy": json.dumps(secret),
        "owner": "Ada"}
    foreign = cluster_secret("foreign", "https://127.0.0.1:1")
    foreign["metadata"]["namespace"] = "tenant"
    made = application_set([{"clusters": {}}], "{{ .name }}", ["{{ toJson . }}"], go=True)
    given, without = expand({"set": made, "live": [secret, foreign]}, {"set": made})
    assert names_in(given) == ["home"] and "Ada" in shown(given)[0][0] and CREDENTIAL not in json.dumps(given)
    assert names_in(without) == ["in-cluster"] and "no cluster Secret" in without["warnings"][0]


def test_a_redirected_generator_reads_the_other_revision(repository):
    repository.commit({"a.yaml": "id: old"})
    repository.git("switch", "--quiet", "--create", "change")
    repository.commit({"b.yaml": "id: new"})
    branch = {"list": {"elements": [{"branch": "main"}]}}
    made = application_set([{"matrix": {"generators": [branch, files(repository, "*.yaml", "{{branch}}")]}}], "{{id}}")
    base, head = expand({"set": made}, {"set": made, "revision": "change"})
    assert (names_in(base), names_in(head)) == (["old"], ["new", "old"])
    assert base["reads"] == [[repository.url, "{{branch}}", True]]


def test_helm_runs_once_for_each_step_however_many_applications_there_are(tmp_path):
    log = tmp_path / "runs"
    (tmp_path / "helm").write_text(f'#!/bin/sh\necho run >> {log}\nexec {shutil.which("helm")} "$@"\n')
    (tmp_path / "helm").chmod(0o755)
    second = {"clusters": {"selector": {"matchLabels": {"id": "{{ .id }}"}}, "values": {"name": "{{ .name }}"}}}
    matrix = {"matrix": {"generators": [listed(20), second]}}
    made = application_set([matrix], "{{ .values.name }}", ["{{ now }}"], go=True)
    clusters = [cluster_secret(f"c{i}", f"https://127.0.0.1:1/{i}", {"id": f"id{i}"}) for i in range(20)]
    answer, = expand({"set": made, "live": clusters}, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert len(names_in(answer)) == 20 and log.read_text().count("run") == 3
    assert answer["warnings"] == ["a template calls now, so Argo CD's result will differ from this one"]
