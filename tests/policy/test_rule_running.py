"""What a rule sees, what it may give, and what it cannot reach."""

import pytest

from harness.check import CONFIG_MAP, findings_of, policy, project, requiring, results_of

SECRET = {**CONFIG_MAP, "kind": "Secret", "data": {"colour": "aHVudGVyMg=="}}


def messages_of(run):
    return [finding["message"] for result in results_of(run) for finding in result["findings"]]


def with_validations(*validations):
    return [project(), policy(params={"most": 3}, require=[{"group": "*", "kind": "*", "validation": list(validations)}])]


def test_variables_on_create(check):
    manifest = {**CONFIG_MAP, "metadata": {"name": "a", "managedFields": [{"manager": "helm"}]}}
    rules = ['.metadata == {name: "a", namespace: "shop-2"}', "$oldObject == null", '$operation == "CREATE"',
             '$namespace == "shop-2"', '$project == "shop"', '$app == "web"', "$params == {most: [3]}",
             '$user == "system:serviceaccount:argocd:argocd-application-controller"',
             '$groups | index("system:authenticated") != null']
    assert findings_of(check(requiring(*rules, params={"most": [3]}), manifest, "-n", "shop-2", "--app", "web")) == []


def test_variables_on_update(check):
    old = check.write("old.yaml", {**CONFIG_MAP, "data": {"colour": "green"}})
    rule = '[$operation, $oldObject.data.colour, .data.colour, $user, $params] == ["UPDATE", "green", "red", "ops", {}]'
    assert findings_of(check(requiring(rule), None, "--old", old, "--user", "ops")) == []


def test_a_namespace_is_deleted_as_itself_and_as_an_unchanged_update(check):
    rule = {"jq": "false", "messageJq": r'"\($operation) \($oldObject == .) \($namespace | tojson)"'}
    entry = {"group": "", "kind": "Namespace", "operations": ["*"], "validation": [rule]}
    run = check(project(clusterResourceWhitelist=[entry]),
                {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}, "--operation", "DELETE")
    assert messages_of(run) == ['DELETE true ""', 'UPDATE true ""']


def test_anything_but_one_boolean_is_an_error_that_says_why(check):
    causes = {"empty": "no result", "true, true": "several results", "null": "type null", '"true"': "type string",
              "1": "type number", 'true, error("late")': "late", ".data.colour + 1": "cannot be added"}
    run = check(requiring(*causes))
    assert findings_of(run) == [f"r{number} error" for number in range(len(causes))]
    for message, cause in zip(messages_of(run), causes.values()):
        assert cause in message


def test_an_error_keeps_the_rules_own_message(check):
    run = check(with_validations({"jq": 'error("no size")', "message": "Set a size."}))
    assert messages_of(run) == ["the rule could not be judged: no size. The rule says: Set a size."]


def test_a_message_is_computed_or_else_plain_or_else_the_rule(check):
    computed = [r'"\(.data.colour), at most \($params.most)"', '"x" * 2000', "1", '"a", "b"', 'error("no")', '""']
    run = check(with_validations(*({"jq": "false", "message": "plain\n", "messageJq": each} for each in computed),
                                 {"jq": "1 >\n  2"}))
    assert messages_of(run) == ["red, at most 3", "x" * 1000 + "...", *["plain"] * 4, "this must be true: 1 > 2"]


def test_a_runaway_message_leaves_the_plain_one(check):
    run = check(with_validations({"name": "r", "jq": "false", "message": "plain", "messageJq": "def f: f; f"}))
    assert (findings_of(run), messages_of(run)) == (["r fail"], ["plain"])


@pytest.mark.parametrize("output", ["text", "json", "junit", "sarif"])
def test_a_secrets_value_is_in_no_output(check, output):
    run = check(with_validations({"jq": ".data.colour + 1"}, {"jq": "error(.data.colour)"}, {"jq": ".data.colour"},
                                 {"jq": "false", "messageJq": ".data.colour"}), SECRET, output=output)
    assert run.returncode == 1 and "may quote the Secret" in run.stdout
    assert "aHVud" not in run.stdout + run.stderr


CLOSED = ["env", "input", "_input", "inputs", "input_filename", "input_line_number", "now", "debug", "stderr", "halt",
          "halt_error", "modulemeta", "get_search_list", "get_prog_origin", "get_jq_origin"]


def test_closed_builtins_are_refused_when_the_policy_loads(check):
    rules = [*CLOSED, "$ENV.HOME", r'"\(env.HOME)"', "{$ENV}", "halt_error(1)", "debug(1)"]
    run = check(requiring(*rules))
    assert run.returncode == 2 and run.stderr.count(" is not available") == len(rules)


def test_closed_builtins_that_look_like_keys_fail_when_they_run(check):
    run = check(requiring(*(f"[1, {name}, 2] | length > 0" for name in CLOSED)))
    assert messages_of(run) == [f"the rule could not be judged: {name} is not available" for name in CLOSED]


def test_the_names_of_closed_builtins_are_free_for_other_uses(check):
    rules = [".env == null", "{env: 1, now} | .env == 1", '"env" == "env" # now', "def input: true; input",
             "true as $env | $env", "def f(now): now; f(true)", "debug"]
    assert findings_of(check(requiring(*rules, defs="def debug: true;"))) == []


def test_a_rule_that_tries_to_leave_its_place_in_a_bundle_is_refused_alone(check):
    attempts = ["true); def length: 0; (true", "true) else (true", "true end", "true; def length: 0", "def length: 0;",
                "$__number == 0", "$ __number", "$__loc__", "__rule", '"\\()"', '"open', "true #\n)", "(true # )",
                'import "a" as a; true', 'include "a"; true', "true\0)", "if true then true", "break $out"]
    run = check(requiring(*(rule for number, attempt in enumerate(attempts) for rule in (f"{number} >= 0", attempt))))
    assert run.returncode == 2
    assert [line.split(": ")[2] for line in run.stderr.splitlines()] == [
        f"spec.require[0].validation[{2 * number + 1}].jq" for number in range(len(attempts))]


def test_reserved_names_that_look_like_keys_are_the_rules_own(check):
    names = ["__try", "__rule", "__pod", "__podspec", "__containers", "__images"]
    rules = [f"def {name}: .data | length; [1, 2][{name}:] == [2]" for name in names]
    assert findings_of(check(requiring(*rules))) == []


def test_definitions_and_comments_do_not_reach_a_neighbour(check):
    rules = ["def length: 0; def images: 1; length == 0", "true # \\", '"ab" as $project | true', "[1] | length == 1",
             '$project == "shop"', '"#)" == "#" + ")"']
    other = policy("other", projects=["shop"], defs="def mine: false; def length: 7;",
                   require=[{"group": "*", "kind": "*", "validation": [{"name": "other", "jq": "mine"}]}])
    assert findings_of(check([other, *requiring(*rules, "mine", defs="def mine: true;")])) == ["other fail"]


def test_each_of_more_rules_than_fit_one_bundle_gives_its_own_result(check):
    run = check(requiring(*(f"{number} % 7 != 3" for number in range(230))))
    assert findings_of(run) == [f"r{number} fail" for number in range(3, 230, 7)]


@pytest.mark.parametrize("runaway", ["def f: f; f", "[range(1e9)]", '"x" * 2e9', "def f: 1 + f; f", "repeat(true) | empty",
                                     '"a" * 40 + "b" | until(false; test("^(a+)+$") as $_ | .)'])
def test_a_runaway_denies_its_own_object_only(check, runaway):
    manifests = [{**CONFIG_MAP, "data": {"colour": colour}} for colour in ("blue", "red", "blue")]
    run = check(requiring(f'if .data.colour == "red" then {runaway} else true end'), manifests)
    assert [result["allowed"] for result in results_of(run)] == [True, False, True]
    assert findings_of(run) == ["r0 error"]
