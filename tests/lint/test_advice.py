"""Follows lint's advice, and asks `check` what is allowed before and after."""

import json
import re

import pytest
import yaml

from harness.check import CONFIG_MAP, policy, project, results_of

HOME, OTHER = "https://kubernetes.default.svc", "https://other"
CLUSTERS = {HOME: "in-cluster", OTHER: "other"}
NAMESPACES = ["team-a", "team-secret", "argocd", "projectgate", "kube-system"]


def problems_of(projectgate, documents):
    """The rules here are on Pods, since the probes are."""
    result = projectgate("lint", "-p", "-", "-o", "json", stdin=yaml.safe_dump_all(documents))
    return [problem for problem in json.loads(result.stdout)["problems"] if problem["code"] != "pods-alone"]


def on(server, *namespaces):
    return [{"server": server, "namespace": namespace} for namespace in namespaces]


def places_open_to(check, destinations):
    probes = [{**CONFIG_MAP, "metadata": {"name": "probe", "namespace": namespace}} for namespace in NAMESPACES]
    return {(server, namespace) for server, name in CLUSTERS.items() for namespace, result in zip(NAMESPACES, results_of(
        check(project(destinations=destinations), probes, "--server", server, "--server-name", name))) if result["allowed"]}


def after_following(message, destinations):
    """None if the advice is to write the list anew."""
    steps = re.findall(r"(remove|add)(?: the destination)? (\{.*?\}(?: and \{.*?\})*)", message)
    for verb, written in steps:
        named = yaml.safe_load(f"[{written.replace('} and {', '}, {')}]")
        destinations = destinations + named if verb == "add" else [each for each in destinations if each not in named]
    assert steps or "replace the destinations" in message
    return destinations if steps else None


@pytest.mark.parametrize("destinations, keeps", [
    (on("*", "team-a", "argocd"), "team-a"),
    (on("*", "*"), "kube-system"),
    (on(HOME, "*"), "kube-system"),
    (on(HOME, "*", "argocd") + on(OTHER, "team-a"), "team-a"),
    (on(HOME, "!kube-system"), "team-a"),
    (on("*", "team-a", "!argocd"), "team-a"),
    (on("*", "team-a", "!argocd", "!projectgate"), "team-a"),
    (on("*", "team-*", "!team-secret"), None),
    (on("*", "team-a", "arg*"), None),
    (on(HOME, "*") + on("*", "!argocd", "!projectgate"), None),
    (on(HOME, "team-a") + on(f"!{OTHER}", "argocd"), None),
    ([{"name": "in-cluster", "namespace": "*"}], None),
], ids=lambda value: json.dumps(value))
def test_advice_on_destinations_opens_nothing(projectgate, check, destinations, keeps):
    before = places_open_to(check, destinations)
    problems = problems_of(projectgate, [project(destinations=destinations)])
    assert problems
    for _ in range(3):
        destinations = after_following(problems[0]["message"], destinations)
        if destinations is None:
            assert keeps is None
            return
        after = places_open_to(check, destinations)
        assert after <= before and (HOME, keeps) in after, problems[0]["message"]
        before, problems = after, problems_of(projectgate, [project(destinations=destinations)])
        if not problems:
            break
    assert not problems and not {"argocd", "projectgate"} & {namespace for _, namespace in after}


@pytest.mark.parametrize("destinations, is_open", [
    (on("*", "team-a", "!argocd", "!projectgate"), True),
    (on(HOME, "team-*") + on("*", "!{argocd,projectgate}"), True),
    (on(HOME, "*") + on("*", "!argocd", "!projectgate"), True),
    (on(HOME, "team-a") + on(f"!{OTHER}", "team-b"), True),
    (on("*", "*", "team-a", "!argocd", "!projectgate"), False),
    (on("*", "!argocd", "!projectgate"), False),
    (on(HOME, "team-a") + on(OTHER, "!argocd", "!projectgate"), False),
    (on("*", "team-a") + on(f"!{OTHER}", "team-a"), False),
])
def test_a_negation_beside_a_narrow_list_is_named(projectgate, destinations, is_open):
    codes = [problem["code"] for problem in problems_of(projectgate, [project(destinations=destinations)])]
    assert ("open-negation" in codes) == is_open


def pod(*images, **spec):
    containers = [{"name": f"c{number}", "image": image} for number, image in enumerate(images)]
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop"}, "spec": {"containers": containers, **spec}}


PROBES = [{**each, "metadata": {**each["metadata"], "name": name}} for name, each in {
    "good": pod("ghcr.io/web:1", activeDeadlineSeconds=60, automountServiceAccountToken=False),
    "two good": pod("ghcr.io/web:1", "ghcr.io/web:1", activeDeadlineSeconds=6000, automountServiceAccountToken=True),
    "mixed": pod("ghcr.io/web:1", "evil.io/web:1"),
    "untagged": pod("web"),
    "port": pod("registry:5000/web"),
    "lookalike": pod("ghcr.io.evil.io/ghcr.io/web:1", hostPID=True),
    "settings": CONFIG_MAP,
    "tenant": {"apiVersion": "v1", "kind": "Namespace", "metadata": {}},
}.items()]
PODS, NAMESPACE, TYPO = ({"group": "", "kind": kind} for kind in ("Pod", "Namespace", "Secrte"))
WHITE, BLACK = "namespaceResourceWhitelist", "namespaceResourceBlacklist"
GOOD = '.image == "ghcr.io/web:1"'
DEADLINE = ".spec.activeDeadlineSeconds"


def rule(jq, place="require", **spec):
    return {place: [PODS | {"validation": [{"name": "r", "jq": jq}]}], **spec}


# What lint is given, what it says, and the same after doing so. Then what may be newly allowed: only an object that
# meets the rule as its author meant it, and on which the rule was an error or could never be true.
ADVICE = [
    (rule(f".spec.containers[] | {GOOD}"), "write `all(ITEMS; TEST)` [", rule(f"all(containers; {GOOD})"), "two good"),
    (rule(f".spec.containers[] | {GOOD} | not", BLACK), "write `any(ITEMS; TEST)` [",
     rule(f"any(containers; {GOOD} | not)", BLACK), "two good"),
    (rule("select(.spec.hostPID) | true"), "write `if CONDITION then TEST else false end`",
     rule("if .spec.hostPID then true else false end")),
    (rule("select(.spec.hostPID) | false", BLACK), "write `if CONDITION then TEST else true end`",
     rule("if .spec.hostPID then false else true end", BLACK)),
    (rule(".spec.automountServiceAccountToken"), "Token == true`", rule(".spec.automountServiceAccountToken == true")),
    (rule(".spec.automountServiceAccountToken", BLACK), "Token != false`",
     rule(".spec.automountServiceAccountToken != false", BLACK)),
    (rule(".spec.automountServiceAccountToken // true"), "Token != false`", rule(".spec.automountServiceAccountToken != false")),
    (rule(".spec.hostPID == false", BLACK), "`.spec.hostPID != true`", rule(".spec.hostPID != true", BLACK)),
    (rule(f"{DEADLINE} <= 600"), "first test it with `!= null and`", rule(f"{DEADLINE} != null and {DEADLINE} <= 600")),
    (rule(f"{DEADLINE} <= 600", BLACK), "first test it with `== null or`",
     rule(f"{DEADLINE} == null or {DEADLINE} <= 600", BLACK)),
    (rule(f"{DEADLINE} <= 600 | not"), "first test it with `== null or`",
     rule(f"{DEADLINE} == null or {DEADLINE} <= 600 | not")),
    (rule(f"{DEADLINE} // 900 <= 600"), f"`({DEADLINE} // DEFAULT)`", rule(f"({DEADLINE} // 900) <= 600"), "good"),
    (rule(f'{DEADLINE} != "60"'), "compare it with a number", rule(f"{DEADLINE} != 60")),
    (rule('all(images; startswith("ghcr.io"))'), "end the prefix with `/`", rule('all(images; startswith("ghcr.io/"))')),
    (rule('all(images; contains("ghcr.io/"))'), "write `startswith`", rule('all(images; startswith("ghcr.io/"))')),
    (rule('all(images; contains(":"))'), '`image | .tag != "latest"`', rule('all(images; image | .tag != "latest")')),
    (rule(".spec.hostPid != true"), "did you mean `.spec.hostPID`?", rule(".spec.hostPID != true")),
    (rule('all(containers; .imag != "web")'), "did you mean `.image`?", rule('all(containers; .image != "web")')),
    (rule("all(containers; .spec.hostPID != true)"), "put `. as $object |` where `.` is still the object, and write `$object.spec`",
     rule(". as $object | all(containers; $object.spec.hostPID != true)")),
    ({WHITE: [PODS, TYPO]}, "to allow Secret, write `kind: Secret`", {WHITE: [PODS, TYPO | {"kind": "Secret"}]}),
    ({WHITE: [PODS | {"kind": "Nothing"}]}, "unless it is the last", None),
    ({WHITE: [PODS, NAMESPACE]}, "never sees one; remove this entry (unless it is the last", {WHITE: [PODS]}),
    ({BLACK: [NAMESPACE]}, "move the entry to clusterResourceBlacklist", {"clusterResourceBlacklist": [NAMESPACE]}),
    ({BLACK: [PODS | {"kind": "{Pod,ConfigMap}"}]}, "one entry for each", {BLACK: [PODS, PODS | {"kind": "ConfigMap"}]}),
    ({BLACK: [PODS, *rule("true")["require"]]}, "say; remove this entry; to allow", {BLACK: [PODS]}),
    ({WHITE: [PODS, *rule("false")["require"]]}, "move this one to `require`", rule("false", **{WHITE: [PODS]})),
    (rule("false", exceptions=[{"rule": "r", "expires": "2020-01-01"}]), "remove it; to allow", rule("false")),
    (rule("false", exceptions=[{"rule": "nothing"}]), "remove the exception", rule("false")),
]


@pytest.mark.parametrize("case", ADVICE, ids=[case[1] for case in ADVICE])
def test_advice_on_a_policy_allows_nothing_more(projectgate, check, case):
    given, advice, followed, *meant = case

    def allowed_by(spec):
        results = results_of(check([project(clusterResourceWhitelist=[NAMESPACE]), policy(**spec)], PROBES))
        return {result["name"] for result in results if result["allowed"]}

    assert advice in projectgate("lint", "-p", "-", stdin=yaml.safe_dump(policy(**given))).stdout
    if followed:
        assert problems_of(projectgate, [policy(**followed)]) == []
        assert allowed_by(followed) - allowed_by(given) == set(meant)


@pytest.mark.parametrize("spec", [rule('any(images; contains("evil.io/"))', BLACK),
                                  rule('any(images; startswith("evil.io")) | not')])
def test_a_loose_match_that_denies_is_left_as_it_is(projectgate, spec):
    assert problems_of(projectgate, [policy(**spec)]) == []
