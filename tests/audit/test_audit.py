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


def rule_on(kind, name, jq, group="", **entry):
    return {"group": group, "kind": kind, "validation": [{"name": name, "jq": jq}], **entry}


def rules_broken(result):
    return sorted((entry["name"], entry["app"], finding["rule"])
                  for entry in json.loads(result.stdout)["results"] for finding in entry["findings"])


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
    assert text.stdout.count("audit does not see: hooks") == 1
    assert "API version in git" in json.loads(result.stdout)["notSeen"][1]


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


def test_rules_see_the_cluster_and_a_kind_that_cannot_be_listed_is_a_gap(audit, cluster):
    def policy(kind):
        return project_policy("context", lookups=[{"name": "twins", "group": "", "kind": kind, "key": ".data.level"}],
                              require=[rule_on("ConfigMap", "unique", "$lookups.twins == []"),
                                       rule_on("ConfigMap", "home", "$namespaceObject.metadata.name == "
                                                                    "$application.spec.destination.namespace")])
    add_project(cluster, "context", policy("ConfigMap"), config_map("context", "single", "one"),
                config_map("context", "double", "two"), config_map("context", "away", "two", "elsewhere"),
                ref("v1", "ConfigMap", "twin", "team-a", data={"level": "two"}))
    same = audit("context", "-o", "json", "-p", "-", stdin=yaml.safe_dump(policy("ConfigMap")))
    assert rules_broken(same) == [("away", "context", "home"), ("double", "context", "unique")]
    assert same.returncode == 0 and {entry["change"] for entry in names(same).values()} == {"none"}

    blind = audit("context", "-o", "json", "-p", "-", stdin=yaml.safe_dump(policy("Nonesuch")))
    assert blind.returncode == 2 and "lookup of Nonesuch failed" in blind.stderr
    assert [gap["what"] for gap in json.loads(blind.stdout)["unreadable"]] == ["lookup of Nonesuch"]
    assert names(blind)["single"]["findings"][0]["outcome"] == "error"


def test_the_namespace_of_create_namespace_is_judged_as_the_write_that_argo_cd_makes(audit, cluster):
    def app(name, project="spaces", namespace="", options=("CreateNamespace=true",), sync=None, **spec):
        return application(name, project, namespace=namespace or name,
                           syncPolicy={"syncOptions": list(options), **(sync or {})}, **spec)
    owned = managed("listed", "v1", "Namespace", "listed", "")
    listed = {"status": {"resources": [{"version": "v1", "kind": "Namespace", "name": "listed"}]}}
    cluster.api.namespaces("bare", "labelled", "unasked", "remote", "premade")
    cluster.api.apply(
        app_project("spaces"), app_project("spaces-none", clusterResourceWhitelist=[]), owned,
        project_policy("spaces", projects=["spaces*"], adoption="deny", require=[
            rule_on("Namespace", "on-create", "false", operations=["CREATE"]),
            rule_on("Namespace", "on-update", "false", operations=["UPDATE"])]),
        app("bare"), app("labelled", sync={"managedNamespaceMetadata": {}}), app("unasked", options=()),
        app("far", destination={"server": "https://other.example", "namespace": "remote"}),
        app("premade", "spaces-none"), app("listed") | listed, app("guest", namespace="listed"))
    assert rules_broken(audit("spaces*", "-o", "json")) == [
        ("bare", "bare", "on-create"), ("labelled", "labelled", "adoption"), ("labelled", "labelled", "on-update"),
        ("listed", "listed", "on-update")]

    lenient = project_policy("spaces", existingViolations="allow", require=[rule_on("Namespace", "any", "false")])
    verdicts = names(audit("spaces", "-o", "json", "-p", "-", stdin=yaml.safe_dump(lenient)))
    assert verdicts["bare"]["allowed"] and verdicts["bare"]["findings"][0]["existing"]


def test_application_rules_judge_each_application_of_the_hub_once(audit, cluster):
    child = application("child", "apps")
    child["metadata"] = managed("apps", "argoproj.io/v1alpha1", "Application", "child", "argocd")["metadata"]
    add_project(cluster, "apps", child, application("abroad", "apps", destination={"name": "edge", "namespace": "x"}),
                project_policy("apps", applications=[{"name": "home", "jq": '.spec.destination.namespace == "team-a"'}]))
    result = audit("apps", "-o", "json")
    assert result.returncode == 1 and rules_broken(result) == [("abroad", "abroad", "home"), ("child", "child", "home")]
    spoke = audit("apps", "-o", "json", "--hub-kubeconfig", cluster.kubeconfig, "--cluster-name", "edge")
    assert not rules_broken(spoke) and "`applications`" in json.loads(spoke.stdout)["notSeen"][2]


@pytest.mark.parametrize("output, words", [
    ("text", ["excepted: ConfigMap team-a/waived", "2 objects: 0 denied, 1 flagged; 1 with existing violations; 1 with"]),
    ("json", ['"existing":true', '"excepted":1,"existing":1']),
    ("html", ["1 with existing violations; 1 with exceptions", "audit does not see"]),
])
def test_exceptions_and_existing_violations_leave_a_trace(audit, cluster, output, words):
    add_project(cluster, "trace", config_map("trace", "old", "debug"), config_map("trace", "waived", "debug"),
                level_policy("trace", "debug", existingViolations="allow",
                             exceptions=[{"rule": "level", "name": "waived", "reason": "until the move"}]))
    result = audit("trace", "-o", output)
    assert result.returncode == 0
    assert [each for each in ("until the move", "existing violation: level debug", *words)
            if each not in result.stdout] == []


def test_a_proposal_that_only_warns_says_what_it_would_deny_once_enforced(audit, cluster):
    add_project(cluster, "soon-a", config_map("soon-a", "soon-loud", "debug"), config_map("soon-a", "soon-fine", "info"))
    add_project(cluster, "soon-b", config_map("soon-b", "soon-other", "debug"),
                managed("soon-b", RBAC, "Role", "soon-role", "team-a"))
    add_project(cluster, "soon-c", config_map("soon-c", "soon-apart", "trace"), level_policy("soon-c", "trace", mode="warn"))

    def propose(*flags, **spec):
        policies = [level_policy("soon", "debug", projects=["soon-*"], mode="warn", **spec),
                    # A kind that is forbidden outright is never an existing violation.
                    project_policy("soon-b", namespaceResourceBlacklist=[{"group": "*", "kind": "Role", "mode": "audit"}]),
                    level_policy("idle", "debug", projects=["soon-a", "!soon-*"]), project_policy("deleted")]
        return audit("soon-*", "-p", "-", *flags, stdin=yaml.safe_dump_all(policies))
    text = propose()
    assert text.returncode == 0 and text.stdout.splitlines()[-4:-1] == [
        "Once enforced, in 2 projects: 3 denied, of which `existingViolations: allow` would keep 2 working",
        "  soon-a: 1 denied, of which `existingViolations: allow` would keep 1 working",
        "  soon-b: 2 denied, of which `existingViolations: allow` would keep 1 working"]
    assert "the ProjectPolicy idle covers no AppProject" in text.stderr and "audit does not see" in text.stderr
    page = Page(propose("-o", "html").stdout)
    assert text.stdout.splitlines()[-4] in page.texts and any("idle covers no" in each for each in page.texts)

    result = propose("-o", "json", existingViolations="allow")
    assert {name: entry.get("onceEnforced") for name, entry in names(result).items()} == {
        "soon-loud": "existing", "soon-other": "existing", "soon-role": "denied", "soon-apart": None}
    summary = json.loads(result.stdout)["summary"]
    assert summary["onceEnforced"]["soon-b"] == {"denied": 1, "excusable": 0, "existing": 1}
    assert summary["policiesWithoutProject"] == ["idle"]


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
    (["--conditions"], "needs --interval"),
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
