"""check's inputs, flags and reports."""

import json
import os
import pty
import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

from harness import ROOT
from harness.binary import BINARY, run_projectgate
from harness.check import CONFIG_MAP, findings_of, policy, project, requiring, results_of

WIDGET = {"apiVersion": "shop.example/v1", "kind": "Widget", "metadata": {"name": "a", "namespace": "shop"}}
WIDGET_CRD = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "w"},
              "spec": {"group": "shop.example", "names": {"kind": "Widget"}, "scope": "Cluster"}}


def named(name, **fields):
    return {**CONFIG_MAP, "metadata": {"name": name}, **fields}


def flow(name):
    return json.dumps(named(name))


def column(run, *keys):
    return [tuple(result[key] for key in keys) for result in results_of(run)]


def test_files_folders_and_stdin_come_in_input_order_with_their_lines(check):
    check.write("apps/b.yml", f"# none\n---\n{flow('b1')}\n---\n---\n\n{flow('b2')}\n")
    check.write("apps/a/deep.json", f"{flow('a1')}\n[\n{flow('a2')}]")
    check.write("apps/c.yaml", f"kind: List\nitems:\n  - {flow('c1')}\n  - kind: List\n    items: []\n  - {flow('c2')}\n")
    check.write("apps/notes.txt", "{")
    check.write("apps/.git/x.yaml", "{")
    (check.folder / "apps/loop").symlink_to(".")
    run = check.run("-p", check.write("p.yaml", project()), "-o", "json", "-", "apps", stdin=flow("piped"))
    assert column(run, "name", "file", "line") == [
        ("piped", "<stdin>", 1), ("a1", "apps/a/deep.json", 1), ("a2", "apps/a/deep.json", 3), ("b1", "apps/b.yml", 3),
        ("b2", "apps/b.yml", 7), ("c1", "apps/c.yaml", 3), ("c2", "apps/c.yaml", 6)]


@pytest.mark.parametrize("holder, item", [({"apiVersion": "v1", "kind": "SecretList"}, {"metadata": {"name": "a"}}),
                                          (CONFIG_MAP, named("a", kind="Secret"))])
def test_items_are_judged_instead_of_what_holds_them(check, holder, item):
    assert column(check(project(), {**holder, "items": [item]}), "kind", "name") == [("Secret", "a")]


@pytest.mark.parametrize("manifest, expected", [
    ("# nothing\n", "the input holds no manifest"),
    ("just words", "app.yaml:1: not a Kubernetes object"),
    ("\nkind: Pod\nmetadata: {name: a}", "app.yaml:2: not a Kubernetes object: apiVersion is missing"),
    ("apiVersion: v1\nkind: Pod\nmetadata: 1", "app.yaml:1: metadata.name is missing"),
    ("apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: no}", "metadata.namespace is read as a boolean"),
    ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}", "app.yaml:4: a key must be a string"),
    ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", "give the output of `kustomize build`"),
])
def test_input_that_is_no_manifest_exits_2(check, manifest, expected):
    run = check(project(), manifest)
    assert (run.returncode, run.stdout) == (2, "") and expected in run.stderr


@pytest.mark.parametrize("arguments, expected", [
    ("app.yaml", "no policy is given"),
    ("-p one.yaml", "manifests is required"),
    ("-p one.yaml gone.yaml", "gone.yaml: cannot read: No such file"),
    ("-p app.yaml app.yaml", "hold no AppProject"),
    ("-p one.yaml -p two.yaml app.yaml", "pass --project with one of depot, shop"),
    ("-p one.yaml --project shp app.yaml", "no AppProject named shp; they hold shop"),
    ("-p - -", "stdin can be read only once"),
    ("-p one.yaml -o xml app.yaml", "xml"),
    ("-p one.yaml --old app.yaml --operation DELETE app.yaml", "--old goes with an UPDATE only"),
])
def test_bad_usage_exits_2(check, arguments, expected):
    for name, content in {"one.yaml": project(), "two.yaml": project("depot"), "app.yaml": CONFIG_MAP}.items():
        check.write(name, content)
    run = check.run(*arguments.split())
    assert (run.returncode, run.stdout) == (2, "") and expected in run.stderr


@pytest.mark.parametrize("namespace, flags, expected", [
    ("shop", [], "shop"), ("shop*", [], "default"), ("shop", ["-n", "given"], "given")])
def test_an_object_without_a_namespace_gets_one(check, namespace, flags, expected):
    run = check(project(destinations=[{"server": "*", "namespace": namespace}]), [named("a"), CONFIG_MAP], *flags)
    assert column(run, "namespace") == [(expected,), ("shop",)]
    assert (f"assumed to go to {expected}" in run.stderr) == (not flags)


def test_an_application_gives_the_project_and_the_destination(check):
    application = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "web"},
                   "spec": {"project": "shop", "destination": {"name": "test", "namespace": "shop-2"}}}
    shop = project(destinations=[{"name": "prod", "namespace": "*"}])
    run = check([shop, project("depot"), application], named("a"), "--app", "web")
    assert column(run, "project", "namespace", "allowed") == [("shop", "shop-2", False)]
    assert "shop-2 on test is not among" in run.stdout


def test_old_objects_are_paired_by_identity(check):
    old = check.write("old.yaml", [named("new", kind="Secret"), named("kept")])
    run = check(requiring('$operation == "UPDATE"'), [named("kept"), named("new")], "--old", old, "-n", "shop")
    assert column(run, "name", "allowed") == [("kept", True), ("new", False)]
    assert "ConfigMap shop/new is not in --old" in run.stderr


def test_a_kinds_scope_comes_from_its_crd_or_is_assumed(check):
    unknown = check(project(), [WIDGET, WIDGET])
    assert unknown.returncode == 0 and unknown.stderr.count("assumed to be namespaced") == 1
    assert column(check(project(), [WIDGET, WIDGET_CRD]), "namespace", "allowed")[0] == ("", False)
    assert findings_of(check([project(), WIDGET_CRD], WIDGET)) == ["clusterResourceWhitelist fail"]


WIDGETS = [{"group": "shop.example", "kind": "Widget"}]
UNPLACED_WIDGET = WIDGET | {"metadata": {"name": "b"}}


@pytest.mark.parametrize("policies, namespace, findings", [
    ([project(clusterResourceWhitelist=WIDGETS, namespaceResourceWhitelist=[])], "", []),
    ([project(clusterResourceWhitelist=[{"group": "*", "kind": "*"}]), policy(clusterResourceBlacklist=WIDGETS)], "",
     ["spec.clusterResourceBlacklist[0] fail"]),
    ([project(clusterResourceWhitelist=[{"group": "shop.example", "kind": "*"}])], "shop", []),
    ([project(clusterResourceWhitelist=[{"group": "other.example", "kind": "Widget"}])], "shop", []),
    ([project(clusterResourceWhitelist=WIDGETS, namespaceResourceWhitelist=WIDGETS)], "shop", []),
    ([project(), project("depot", clusterResourceWhitelist=WIDGETS)], "shop", []),
], ids=["whitelist", "a policy's blacklist", "a glob", "another group", "both scopes", "another project"])
def test_a_kind_that_the_project_lists_as_cluster_scoped_is_taken_for_one(check, policies, namespace, findings):
    run = check(policies, UNPLACED_WIDGET, "--project", "shop", "-n", "shop")
    assert (column(run, "namespace"), findings_of(run)) == ([(namespace,)], findings)
    assert f"assumed to be {'namespaced' if namespace else 'cluster-scoped'}" in run.stderr


@pytest.mark.parametrize("manifests", [[WIDGET], [UNPLACED_WIDGET, WIDGET]])
def test_a_namespace_on_a_kind_that_is_listed_as_cluster_scoped_asks_for_the_crd(check, manifests):
    run = check(project(clusterResourceWhitelist=WIDGETS), manifests)
    assert run.returncode == 2 and 'the Widget "a" has a metadata.namespace' in run.stderr


def test_a_crd_counts_for_more_than_the_projects_lists(check):
    namespaced = {**WIDGET_CRD, "spec": {**WIDGET_CRD["spec"], "scope": "Namespaced"}}
    assert column(check(project(clusterResourceWhitelist=WIDGETS), [WIDGET, namespaced]), "namespace")[0] == ("shop",)


def test_a_manifest_cannot_change_the_scope_of_a_known_kind(check):
    forged = {**WIDGET_CRD, "spec": {**WIDGET_CRD["spec"], "scope": "Namespaced"}}
    assert column(check([project(), WIDGET_CRD], [forged, WIDGET]), "namespace", "allowed")[1] == ("", False)


@pytest.mark.parametrize("policies, expected", [
    (project(namespaceResourceWhitelist=[{"group": "", "kind": "*", "namespace": "shop"}]), "a stock Argo CD refuses or drops"),
    (project(namespaceResourceBlacklist=[{"group": "", "kind": "Pod", "name": "a"}]), "denies every Pod"),
    ([project(), policy("tenants")], "none of the ProjectPolicies covers the project shop"),
])
def test_rules_that_may_not_take_effect_are_named_on_stderr(check, policies, expected):
    run = check(policies)
    assert run.returncode == 0 and expected in run.stderr


MESSAGE = 'No <b> & "[red]" \x1b[0m'
POLICY = yaml.safe_dump(project()) + f"""---
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {{name: shop}}
spec:
  require:
    - {{group: "", kind: "*", name: b, mode: warn, validation: [{{name: soft, jq: "false", message: Rather not.}}]}}
    - {{group: "", kind: "*", name: c, validation: [{{name: hard, jq: "false", message: {json.dumps(MESSAGE)}}}]}}
"""
SOFT = "Rather not. (project shop, ProjectPolicy/shop, rule soft)"
HARD = r'No <b> & "[red]" \x1b[0m (project shop, ProjectPolicy/shop, rule hard)'


@pytest.fixture
def reported(check):
    check.write("policy.yaml", POLICY)
    check.write("my app.yaml", "\n---\n".join(map(flow, "abc")))
    return ["-p", "policy.yaml", "-n", "shop", "my app.yaml"]


def test_text(check, reported):
    run = check.run(*reported)
    assert (run.returncode, run.stderr) == (1, "")
    assert run.stdout.splitlines() == [
        "allowed ConfigMap shop/a my app.yaml:1", "allowed ConfigMap shop/b my app.yaml:3", f"  warn: {SOFT}",
        "denied  ConfigMap shop/c my app.yaml:5", f"  fail: {HARD}", "2 allowed, 1 denied"]


@pytest.mark.parametrize("no_color, start", [("", b"\x1b[32mallowed\x1b[0m "), ("1", b"allowed ")])
def test_text_is_coloured_on_a_terminal(check, reported, no_color, start):
    ours, theirs = pty.openpty()
    with open(ours, "rb") as screen, open(theirs, "wb") as terminal:
        run = subprocess.run([BINARY, "check", *reported], stdout=terminal, cwd=check.folder, timeout=180, check=False,
                             env={**os.environ, "NO_COLOR": no_color})
        assert run.returncode == 1 and screen.readline().startswith(start)


def test_json(check, reported):
    assert results_of(check.run(*reported, "-o", "json"))[2] == {
        "file": "my app.yaml", "line": 5, "kind": "ConfigMap", "namespace": "shop", "name": "c", "project": "shop",
        "allowed": False, "findings": [{"project": "shop", "policy": "ProjectPolicy/shop", "rule": "hard",
                                        "outcome": "fail", "mode": "enforce", "message": MESSAGE}]}


def test_junit(check, reported):
    [suite] = ElementTree.fromstring(check.run(*reported, "-o", "junit").stdout)
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert [(case.get("file"), case.get("line"), [(part.tag, part.text) for part in case]) for case in suite] == [
        ("my app.yaml", "1", []), ("my app.yaml", "3", [("system-out", SOFT)]), ("my app.yaml", "5", [("failure", HARD)])]


def test_sarif(check, reported):
    def place(locations):
        [physical] = [location["physicalLocation"] for location in locations]
        return physical["artifactLocation"]["uri"], physical["region"]["startLine"]

    report = json.loads(check.run(*reported, "-o", "sarif").stdout)
    [run] = report["runs"]
    last = POLICY.count("\n")
    assert report["version"] == "2.1.0"
    assert [(each["ruleId"], each["level"], place(each["locations"]), place(each["relatedLocations"]))
            for each in run["results"]] == [
        ("ProjectPolicy/shop/soft", "warning", ("my%20app.yaml", 3), ("policy.yaml", last - 1)),
        ("ProjectPolicy/shop/hard", "error", ("my%20app.yaml", 5), ("policy.yaml", last))]
    assert {rule["id"] for rule in run["tool"]["driver"]["rules"]} == {each["ruleId"] for each in run["results"]}
    assert r"\[red\]" in run["results"][1]["message"]["text"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_the_documented_command_prints_what_its_page_shows(projectgate):
    command, shown = blocks("ci/check.md", "console")[0].split("\n", 1)
    assert projectgate(*shlex.split(command)[2:], cwd=ROOT).stdout == shown


def test_the_documented_rules_do_what_their_page_says(check):
    lists, tenants, *_ = map(yaml.safe_load, blocks("rules/rules.md", "yaml"))
    pod = {"template": {"spec": {"containers": [{"image": "nginx"}]}}}
    manifests = [{**WIDGET_CRD, "spec": {"group": "argoproj.io"}},
                 *(named(name, apiVersion="apps/v1", kind="Deployment", spec=pod) for name in ("legacy", "web"))]
    run = check([project("team-a", **lists), tenants], manifests, "-n", "shop")
    assert findings_of(run) == ["not-preinstalled fail", "registry fail"]
    assert "Use images from ghcr.io/acme/." in run.stdout


def test_findings_on_helms_output_name_the_template(check):
    odd = 'web/templates/<a>&[b](c)"\t.yaml'
    crd = json.dumps(WIDGET_CRD)
    stream = (f"---\n# Source: web/crds/all.yaml\n{crd}\n---\n{crd}\n"
              f"---\n# Source: web/templates/empty.yaml\n---\n# Source: web/templates/a.yaml\r\n# Source: own\n{flow('a')}\n"
              f"---\n{flow('plain')}\n---\n# Source: {odd}\n{flow('odd')}\n")
    policies = check.write("p.yaml", requiring("false"))

    def report(output):
        return check.run("-p", policies, "-o", output, "-", stdin=stream)
    assert [(each["file"], each["line"], each.get("template")) for each in results_of(report("json"))] == [
        ("<stdin>", 3, "web/crds/all.yaml"), ("<stdin>", 5, "web/crds/all.yaml"), ("<stdin>", 11, "web/templates/a.yaml"),
        ("<stdin>", 13, None), ("<stdin>", 16, odd)]
    text = report("text").stdout
    assert "<stdin>:11, template web/templates/a.yaml\n" in text and "\t" not in text
    assert "(template web/templates/<a>&[b]" in ElementTree.fromstring(report("junit").stdout).findall(".//failure")[-1].text
    last = json.loads(report("sarif").stdout)["runs"][0]["results"][-1]
    assert last["properties"]["template"] == odd and "&\\[b\\](c)" in last["message"]["text"]
    explained = run_projectgate("explain", "-p", policies, "-", stdin=stream, cwd=check.folder)
    assert "(<stdin>:11, template web/templates/a.yaml)" in explained.stdout
