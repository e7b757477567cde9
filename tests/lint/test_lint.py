import json
from pathlib import Path

import pytest
import yaml

from harness import ROOT
from harness.api import ref
from harness.chart import project_policy
from harness.waiting import eventually

EVERYTHING = {"group": "*", "kind": "*"}
SMALL = [{"jq": '.metadata.name != "big"'}]

PROPOSAL = """\
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a, namespace: argocd}
spec:
  clusterResourceWhitelist:
    - group: extensions
      kind: CustomResourceDefinition
      filters:
        - jq: .spec.names.group == "argoproj.io"
"""

WIDGETS = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", spec=yaml.safe_load(r"""
group: example.com
scope: Namespaced
names: {kind: Widget, plural: widgets}
versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              colour: {type: string}
              disk: {x-kubernetes-int-or-string: true, pattern: '^[0-9]+([KMGTPE]i)?$'}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
"""))


def project(name="team-a", **spec):
    return ref("argoproj.io/v1alpha1", "AppProject", name, "argocd", spec=spec)


def entry(kind, *rules):
    group, _, name = kind.rpartition("/")
    return {"group": group, "kind": name, **({"validation": [{"jq": rule} for rule in rules]} if rules else {})}


def problems_of(projectgate, *documents, flags=()):
    result = projectgate("lint", "-p", "-", "-o", "json", *flags, stdin=yaml.safe_dump_all(documents))
    assert result.returncode != 2, result.stderr
    problems = json.loads(result.stdout)["problems"]
    assert result.returncode == any(problem["severity"] == "error" for problem in problems)
    return problems


def assert_only(problems, code=None, words=""):
    assert [problem["code"] for problem in problems] == ([code] if code else []), problems
    assert all(words in problem["message"] for problem in problems), problems


def test_the_example_of_the_proposal_gets_both_mistakes_with_their_fixes(projectgate, tmp_path):
    (tmp_path / "project.yaml").write_text(PROPOSAL)
    result = projectgate("lint", "-p", "project.yaml", cwd=tmp_path)
    kind, path = result.stdout.splitlines()
    assert result.returncode == 1
    assert kind.startswith("project.yaml:6: error: ") and "write `group: apiextensions.k8s.io`" in kind
    assert path.startswith("project.yaml:9: error: ") and "did you mean `.spec.group`?" in path


@pytest.mark.parametrize("folder", ["examples", "rules"])
def test_what_the_project_ships_has_no_problems(projectgate, folder):
    result = projectgate("lint", "--strict", "-p", ROOT / folder)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


RULE_CASES = [(kind, *([case] if isinstance(case, str) else case))
              for kind, cases in yaml.safe_load(Path(__file__).with_name("rule_cases.yaml").read_text()).items()
              for case in cases]


@pytest.fixture(scope="module")
def rule_problems(projectgate):
    """Of all cases at once, since each run of libjq's compiler is slow."""
    return problems_of(projectgate, project_policy(
        "cases", params={"memory": "2Gi", "host": "quay.io", "count": 5, "quoted": "5",
                         "ranges": [{"least": 2, "zones": ["a"]}, {"name": "b"}]},
        require=[entry(*case[:2]) for case in RULE_CASES],
        defs="def at_most(f; $most): f <= $most; def template: .spec.jobTemplate // .spec.template;"
             "def misspelt: .spec.pausd != true;"))


@pytest.mark.parametrize("number", range(len(RULE_CASES)), ids=[case[1] for case in RULE_CASES])
def test_a_rule_gets_its_problem_and_no_other(rule_problems, number):
    own = [problem for problem in rule_problems if problem["message"].startswith(f"spec.require[{number}]")]
    assert_only(own, *RULE_CASES[number][2:])


@pytest.mark.parametrize("kind, code, words", [
    ("extensions/Ingress", "unknown-kind", "`group: networking.k8s.io`"),
    ("apps/v1/Deployment", "unknown-kind", "`group: apps`"),
    ("core/Service", "unknown-kind", '`group: ""`'),
    ("/NetworkPolicy", "unknown-kind", "`group: networking.k8s.io`"),
    ("rbac.authorization/Role", "unknown-kind", "`group: rbac.authorization.k8s.io`"),
    ("apps/Deploymnet", "unknown-kind", "`kind: Deployment`"),
    ("*/networkpolicies", "unknown-kind", "`kind: NetworkPolicy`"),
    ("batch/Deploy*", "unknown-kind", "selects nothing"),
    ("apps/{Deployment,StatefulSet}", "malformed-glob", "one entry for each"),
    ("apps/[Deployment", "malformed-glob", "[Deployment"),
    ("/Namespace", "wrong-scope", "clusterResourceBlacklist"),
    ("serving.knative.dev/Service", None, ""),
    ("networking.istio.io/Gateway", None, ""),
    ("*/Rollout", None, ""),
    ("rbac.authorization.k8s.io/*", None, ""),
])
def test_an_entry_must_select_some_kind(projectgate, kind, code, words):
    assert_only(problems_of(projectgate, project(namespaceResourceBlacklist=[entry(kind)])), code, words)


@pytest.mark.parametrize("lists, code", [
    ({"Whitelist": [EVERYTHING, entry("apps/Deployment") | {"validation": SMALL}]}, "shadowed-entry"),
    ({"Whitelist": [entry("apps/Deployment") | {"validation": SMALL}, entry("apps/*")]}, "shadowed-entry"),
    ({"Whitelist": [EVERYTHING, entry("/Service") | {"namespace": "shared"}]}, "shadowed-entry"),
    ({"Whitelist": [entry("/Service") | {"validation": SMALL}], "Blacklist": [entry("/*")]}, "shadowed-entry"),
    ({"Blacklist": [entry("/Service"), entry("/Service") | {"validation": SMALL}]}, "shadowed-entry"),
    ({"Blacklist": [entry("/Service") | {"mode": "warn"}, entry("/Service") | {"validation": SMALL}]}, None),
    ({"Blacklist": [entry("/Service") | {"operations": ["DELETE"]}, entry("/Service") | {"validation": SMALL}]}, None),
    ({"Whitelist": [EVERYTHING | {"namespace": "own"}, entry("/Service") | {"validation": SMALL}]}, None),
    ({"Whitelist": [entry("apps/Deployment"), entry("apps/*") | {"validation": SMALL}]}, None),
    ({"Whitelist": [EVERYTHING, entry("/Service")]}, None),
])
def test_an_entry_is_shadowed_only_by_one_that_covers_it(projectgate, lists, code):
    policy = project_policy("team-a", **{f"namespaceResource{name}": entries for name, entries in lists.items()})
    assert_only(problems_of(projectgate, policy), code)


def test_a_global_project_shadows_the_entries_of_its_members(projectgate):
    settings = ref("v1", "ConfigMap", "argocd-cm", "argocd", data={"globalProjects": yaml.safe_dump([
        {"projectName": "global", "labelSelector": {"matchLabels": {"tier": "tenant"}}}])})
    member = project(namespaceResourceWhitelist=[entry("/Service") | {"validation": SMALL}])
    member["metadata"]["labels"] = {"tier": "tenant"}
    problems = problems_of(projectgate, settings, member, project("global", namespaceResourceWhitelist=[EVERYTHING]))
    assert_only(problems, "shadowed-entry")


@pytest.mark.parametrize("condition", [{"validation": SMALL}, {"namespace": "shared"}, {"operations": ["DELETE"]}])
def test_a_conditional_blacklist_entry_belongs_in_a_policy(projectgate, condition):
    lists = {"namespaceResourceBlacklist": [entry("/Service") | condition]}
    assert_only(problems_of(projectgate, project(**lists)), "inline-blacklist", "ProjectPolicy")
    assert_only(problems_of(projectgate, project_policy("team-a", **lists)))


def destinations(*namespaces):
    return {"destinations": [{"server": "*", "namespace": namespace} for namespace in namespaces]}


CHILD_APPS = {"namespaceResourceWhitelist": [entry("argoproj.io/Application", ".spec.project == $project")]}
NO_WEBHOOKS = {"clusterResourceBlacklist": [entry("admissionregistration.k8s.io/*")]}


@pytest.mark.parametrize("spec, policy, words", [
    ({"clusterResourceWhitelist": [EVERYTHING]}, {}, "ValidatingWebhookConfiguration"),
    ({"clusterResourceWhitelist": [EVERYTHING]}, NO_WEBHOOKS, "ValidatingWebhookConfiguration"),
    ({"clusterResourceWhitelist": [EVERYTHING | {"validation": SMALL}]}, {}, "ValidatingWebhookConfiguration"),
    ({"clusterResourceWhitelist": [EVERYTHING], **NO_WEBHOOKS}, {}, ""),
    (destinations("*", "!argocd"), CHILD_APPS, "projectgate's namespace"),
    (destinations("*", "!argocd", "!projectgate"), {}, ""),
    (destinations("argocd"), {}, "Argo CD's namespace"),
    (destinations("argocd"), CHILD_APPS, ""),
    (destinations("argocd"), {**CHILD_APPS, "mode": "warn"}, "Argo CD's namespace"),
    (destinations("argocd"), {"namespaceResourceWhitelist": [entry("batch/Job")]}, "Job in Argo CD's"),
    (destinations("argocd"), {"namespaceResourceWhitelist": [entry("argoproj.io/ApplicationSet")]}, "ApplicationSet"),
    (destinations("argocd"), {"require": [entry("*/*", ".metadata.labels.team != null")]}, "Argo CD's namespace"),
    (destinations("argocd"), {"namespaceResourceWhitelist": [entry("apps/*", "all(images; . != null)")]}, "Deployment"),
    (destinations("argocd"), {"require": [entry("*/*", '$namespace != "argocd"')]}, ""),
    (destinations("argocd"), {"namespaceResourceBlacklist": [EVERYTHING | {"namespace": "argocd"}]}, ""),
    (destinations("argocd"), {"use": ["app-of-apps"], "namespaceResourceWhitelist": [entry("argoproj.io/App*")]}, ""),
])
def test_a_project_that_can_switch_the_gate_off_is_named(projectgate, spec, policy, words):
    problems = problems_of(projectgate, project(**spec), project_policy("team-a", **policy))
    assert_only(problems, words and "gate-bypass", words)


def test_an_expired_exception_fails_only_under_strict(projectgate):
    policy = project_policy(
        "team-a", require=[EVERYTHING | {"validation": [SMALL[0] | {"name": "small"}]}],
        exceptions=[{"rule": "small", "expires": day, "reason": "moving"} for day in ("2020-01-01", "2200-01-01")])
    assert_only(problems_of(projectgate, policy), "expired-exception", "spec.exceptions[0]")
    assert projectgate("lint", "--strict", "-p", "-", stdin=yaml.safe_dump(policy)).returncode == 1


def test_an_exception_must_name_a_rule(projectgate):
    policy = project_policy("team-a", use=["protect-crds"], exceptions=[
        {"rule": rule, "reason": "moving"} for rule in ("protect-crds", "crd-not-protected", "protect-crd")])
    assert_only(problems_of(projectgate, policy), "unknown-rule", 'did you mean "protect-crds"?')


def test_a_malformed_destination_is_named(projectgate):
    assert_only(problems_of(projectgate, project(**destinations("team-{a,b}", "team-[c"))), "malformed-glob", "team-[c")


def test_problems_of_reading_and_compiling_are_gathered_with_the_rest(projectgate):
    problems = problems_of(projectgate, project_policy("typo", requires=[]), project_policy("rules", require=[
        entry("/Service", ".metadata.labels.cost-center != null", ".spec.typ != null")]))
    assert {(problem["code"], problem["severity"]) for problem in problems} == {
        (code, "error") for code in ("unknown-field", "invalid-rule", "hyphen-in-field", "unknown-path")}


@pytest.mark.parametrize("rule", [
    "(" * 20000 + "true" + ")" * 20000,
    "-" * 60000 + "1 == 1",
    ".a" * 30000,
    "def a0: .;" + "".join(f"def a{i + 1}: a{i} | a{i};" for i in range(60)) + "a60 == 1",
], ids=["brackets", "signs", "fields", "doubling"])
def test_a_rule_too_involved_to_follow_gets_no_guesses(projectgate, rule):
    problems = problems_of(projectgate, project_policy("team-a", require=[entry("/Pod", rule)]))
    assert {problem["code"] for problem in problems} <= {"invalid-rule"}


WIDGET_RULES = project_policy("team-a", require=[
    entry("example.com/Widget", '.spec.color == "red"', ".spec.disk < 5", ".spec.extra.other == .metadata.name")])


def assert_widgets_are_known(problems):
    assert [problem["code"] for problem in problems[:2]] == ["unknown-path", "quantity-as-string"], problems
    assert ".spec.colour" in problems[0]["message"]


def test_schemas_come_from_crd_files(projectgate, tmp_path):
    assert_only(problems_of(projectgate, WIDGET_RULES))
    (tmp_path / "crd.yaml").write_text(yaml.safe_dump(WIDGETS))
    problems = problems_of(projectgate, WIDGET_RULES, flags=["--schema", tmp_path])
    assert_widgets_are_known(problems)
    assert len(problems) == 2


def test_schemas_come_from_a_cluster(projectgate, cluster):
    cluster.api.apply(WIDGETS)
    flags = ["--kubeconfig", cluster.kubeconfig]
    eventually(lambda: assert_widgets_are_known(problems_of(projectgate, WIDGET_RULES, flags=flags)) or True)
    missing = project_policy("team-a", require=[entry("example.com/Widgit", "true")])
    assert_only(problems_of(projectgate, missing, flags=flags), "unknown-kind", "`kind: Widget`")

    built_in = project_policy("team-a", require=[entry("/Pod", ".spec.hostNetwrk != true", '.spec.overhead.cpu < "1"')])
    built_in["spec"]["require"].append(entry("autoscaling/HorizontalPodAutoscaler", ".spec.behavior == null"))
    problems = problems_of(projectgate, built_in, flags=flags)
    assert problems == problems_of(projectgate, built_in) and problems[-1]["code"] == "other-version"


@pytest.mark.parametrize("arguments, words", [
    (["-p", "missing.yaml"], "missing.yaml"),
    (["-p", ROOT / "rules/protect-crds.rules.yaml", "--schema", ROOT / "rules/protect-crds.rules.yaml"], "--schema"),
])
def test_input_that_cannot_be_used_is_exit_2(projectgate, arguments, words):
    result = projectgate("lint", *arguments)
    assert result.returncode == 2 and words in result.stderr
