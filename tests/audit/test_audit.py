import base64
import json
import os
import pty
import random
import shutil
import subprocess
from contextlib import suppress
from html.parser import HTMLParser

import pytest
import yaml

from harness.api import ref, succeeded
from harness.argocd import app_project, application
from harness.binary import BINARY
from harness.chart import POLICY_CRD, project_policy
from harness.managed import create_many, managed
from harness.programs import run
from harness.waiting import eventually

RBAC = "rbac.authorization.k8s.io/v1"
PASSWORD = "correct-horse-battery"
MARKUP = "<img src=x onerror=\"document.title='taken'\">&amp;"


def level_policy(name, *forbidden, **spec):
    return project_policy(name, require=[{"group": "", "kind": "ConfigMap", "validation": [{
        "name": "level", "jq": f".data.level | IN({json.dumps(forbidden)}[]) | not",
        "messageJq": r'"level \(.data.level): \(.data.note)"'}]}], **spec)


def config_map(app, name, level, namespace="team-a", **data):
    return managed(app, "v1", "ConfigMap", name, namespace, data={"level": level, **data})


def crd(plural, group):
    return ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": "Namespaced", "names": {"plural": plural, "kind": plural[:-1].title()},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
            "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})


@pytest.fixture(scope="module")
def audit(projectgate, cluster):
    cluster.api.apply(POLICY_CRD.read_text(), crd("gizmos", "example.com"), crd("widgets", "example.com"))
    cluster.api.namespaces("team-a", "elsewhere")
    # Discovery, from which the audit learns the kinds, can lag behind a new CRD.
    eventually(lambda: "widgets" in cluster.kubectl("api-resources", "--api-group=example.com").stdout, "discovery")

    def run_audit(project, *flags, kubeconfig=cluster.kubeconfig, **options):
        return projectgate("audit", "--kubeconfig", kubeconfig, "--project", project, *flags, **options)
    return run_audit


def add_project(cluster, name, *objects, **spec):
    """The project, an Application of the same name, and `objects`."""
    cluster.api.apply(app_project(name, **spec), application(name, name, namespace="team-a"), *objects)


def names(result):
    return {entry["name"]: entry for entry in json.loads(result.stdout)["results"]}


def test_only_what_an_application_manages_is_judged(audit, cluster):
    copied = config_map("mixed", "copied", "debug")
    copied["metadata"]["name"] = "copy"
    remote = application("remote", "mixed", destination={"server": "https://other.example", "namespace": "team-a"})
    add_project(
        cluster, "mixed", level_policy("mixed", "debug"), remote, copied,
        config_map("mixed", "fine", "info"), config_map("mixed", "loud", "debug"),
        config_map("mixed", "astray", "info", "elsewhere"), config_map("remote", "of-another-cluster", "debug"),
        ref("v1", "ConfigMap", "unmanaged", "team-a", data={"level": "debug"}),
        destinations=[{"server": "*", "namespace": "team-a"}], clusterResourceWhitelist=[])
    listed = {"group": "apiextensions.k8s.io", "version": "v1", "kind": "CustomResourceDefinition",
              "name": "gizmos.example.com"}
    succeeded(cluster.api.patch(application("mixed", "mixed"), {"status": {"resources": [listed]}}))

    result = audit("mixed", "-o", "json")
    assert result.returncode == 1
    assert set(names(result)) == {"loud", "astray", "gizmos.example.com"}
    assert json.loads(result.stdout)["summary"] == {"objects": 4, "denied": 3, "flagged": 0}
    text = audit("mixed")
    assert "denied: ConfigMap team-a/loud (application mixed, project mixed)\n" in text.stdout
    assert text.stdout.endswith("4 objects: 3 denied, 0 flagged\n") and text.stderr == ""


def test_a_warning_is_listed_but_does_not_fail(audit, cluster):
    add_project(cluster, "warned", level_policy("warned", "debug", mode="warn"), config_map("warned", "soft", "debug"))
    result = audit("warned")
    assert result.returncode == 0 and result.stdout.startswith("flagged: ConfigMap team-a/soft")


def test_a_proposal_shows_what_it_would_newly_deny_and_allow(audit, cluster):
    add_project(cluster, "change", level_policy("change", "debug", "trace"),
                *(config_map("change", level, level) for level in ("debug", "trace", "info", "error")))

    def propose(policy, *flags):
        return audit("change", "-p", "-", *flags, stdin=yaml.safe_dump(policy))
    result = propose(level_policy("change", "trace", "info"), "-o", "json")
    assert result.returncode == 1
    assert {name: entry["change"] for name, entry in names(result).items()} == {
        "debug": "newly-allowed", "info": "newly-denied", "trace": "none"}
    looser = propose(level_policy("change", "trace"))
    assert looser.returncode == 0
    assert looser.stdout.splitlines() == ["newly allowed: ConfigMap team-a/debug (application change, project change)",
                                          "4 objects: 1 denied, 0 flagged; 0 newly denied, 1 newly allowed"]
    broken = propose(project_policy("change", requires=[]))
    assert (broken.returncode, broken.stdout) == (2, "") and "requires" in broken.stderr


@pytest.mark.parametrize("output", ["text", "json", "html"])
def test_no_report_holds_a_secrets_value(audit, cluster, output):
    encoded = base64.b64encode(PASSWORD.encode()).decode()
    add_project(cluster, "secret", managed("secret", "v1", "Secret", "login", "team-a", data={"password": encoded}),
                project_policy("secret", require=[{"group": "", "kind": "Secret", "validation": [
                    {"name": "quotes", "jq": "false", "messageJq": '.data.password + (.data.password | @base64d)'},
                    {"name": "throws", "jq": ".data.password | error"},
                    {"name": "gives", "jq": ".data.password | @base64d"}]}]))
    result = audit("secret", "-o", output)
    assert result.returncode == 1 and all(rule in result.stdout for rule in ("quotes", "throws", "gives"))
    assert not any(value[:8] in result.stdout + result.stderr for value in (PASSWORD, encoded))


def test_a_kind_that_may_not_be_listed_is_reported(audit, cluster):
    add_project(cluster, "partial", level_policy("partial", "debug"), config_map("partial", "seen", "debug"),
                ref(RBAC, "ClusterRole", "narrow", rules=[{
                    "apiGroups": ["", "argoproj.io", "projectgate.dev"], "verbs": ["get", "list"],
                    "resources": ["configmaps", "applications", "appprojects", "projectpolicies"]}]))
    kubeconfig = cluster.service_account("default", "narrow", "narrow")
    eventually(lambda: audit("partial", kubeconfig=kubeconfig).stdout, "the new role to be in force")
    result = audit("partial", "-o", "json", kubeconfig=kubeconfig)
    assert result.returncode == 2 and set(names(result)) == {"seen"}
    assert "Secret was not audited" in result.stderr
    unreadable = [gap["what"] for gap in json.loads(result.stdout)["unreadable"]]
    assert {"Secret", "Deployment.apps"} <= set(unreadable)
    skips = [f"--skip-kind={kind}" for kind in unreadable]
    assert audit("partial", *skips, kubeconfig=kubeconfig).returncode == 1


def test_an_object_that_cannot_be_read_is_reported_and_hides_no_other(audit, cluster):
    deep = {}
    for _ in range(250):
        deep = {"a": deep}
    add_project(cluster, "deep",
                managed("deep", "example.com/v1", "Widget", "a-deep", "team-a", spec=deep),
                managed("deep", "example.com/v1", "Widget", "b-plain", "team-a"),
                namespaceResourceWhitelist=[{"group": "", "kind": "ConfigMap"}])
    result = audit("deep", "-o", "json")
    assert result.returncode == 2 and set(names(result)) == {"b-plain"}
    assert [gap["what"] for gap in json.loads(result.stdout)["unreadable"]] == ["Widget team-a/a-deep"]


@pytest.mark.parametrize("flags, words", [
    (["--project", "nobody"], "matches no AppProject"),
    (["--skip-kind", "["], "malformed glob"),
    (["--interval", "1h"], "--own-namespace"),
    (["--interval", "soon", "--own-namespace", "default"], "soon"),
])
def test_bad_usage_is_exit_2(audit, flags, words):
    result = audit("*", *flags)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_progress_shows_on_a_terminal(audit, cluster):
    add_project(cluster, "quiet")
    ours, theirs = pty.openpty()
    with subprocess.Popen([BINARY, "audit", "--kubeconfig", cluster.kubeconfig, "--project", "quiet", "-o", "json"],
                          stdout=subprocess.PIPE, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how a terminal tells of its end
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert json.load(process.stdout)["results"] == []
    os.close(ours)
    assert process.returncode == 0 and b"objects read; kind " in shown


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def in_chromium(path):
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    return run("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
               "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
               f"--user-data-dir={path.parent / 'profile'}", *(["--no-sandbox"] if os.geteuid() == 0 else []),
               "--dump-dom", path.as_uri()).stdout


@pytest.mark.parametrize("load", [lambda path: path.read_text(), in_chromium], ids=["as-written", "in-chromium"])
def test_markup_in_a_name_or_a_message_stays_text(audit, cluster, tmp_path, load):
    message = f"</table><script>document.title='taken'</script>{MARKUP}"
    add_project(cluster, "markup", level_policy("markup", "debug"), config_map("markup", "page", "debug", note=message),
                managed("markup", RBAC, "Role", MARKUP, "team-a"),
                namespaceResourceWhitelist=[{"group": "", "kind": "ConfigMap"}])
    report = tmp_path / "audit.html"
    report.write_text(audit("markup", "-o", "html").stdout)
    page = Page(load(report))
    assert not page.tags & {"img", "script", "link"}
    assert {"projectgate audit", f"Role team-a/{MARKUP}", "2 objects: 2 denied, 0 flagged"} <= set(page.texts)
    assert any(message in text for text in page.texts)


def test_of_5000_objects_exactly_the_planted_violations_are_found(audit, cluster):
    """Last, so that the others need not list these."""
    planted = {0, 4999, *random.Random(1).sample(range(5000), 135)}
    add_project(cluster, "many", level_policy("many", "debug"))
    create_many(cluster.api, [config_map("many", f"many-{i}", "debug" if i in planted else "info") for i in range(5000)])
    report = json.loads(audit("many", "-o", "json").stdout)
    assert sorted(entry["name"] for entry in report["results"]) == sorted(f"many-{i}" for i in planted)
    assert (report["summary"]["objects"], report["unreadable"]) == (5000, [])
