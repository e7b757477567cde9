"""Workers get only the fields that a rule can read. A seeded property: no program can tell."""

import json
import random

import pytest

from harness.api import ref
from harness.tenants import replace_file, tenant

KEYS = ["a", "b", "c"]
LEAVES = [".", ".a", ".b", ".c", ".a.b", '."b"', '.["a"]', '.["\\u0061"]', '.a."c"', ".[]?", ".a[]?", ".b[0]?", ".[-1]?",
          ".[1:]?", "..", "$oldObject", "$oldObject.spec", "$oldObject.spec.a", "$x", "$x.b?", "f", "null", "true", "1",
          '"a"', '""', "[]", "{}", "{a}", '{"b"}', "{$x}", "not", "type", "length", "keys", "values", "objects", "arrays",
          "strings", "empty", "tojson", "@json", 'has("a")', "has(0)", "changed(.a)", "changed(.b[]?)", "first", "error"]
FORMS = ["@ | @", "@ | @", "@ | @", "@, @", "(@)", "(@).a", "(@)[]", "(@)?", "(@)[@]", "(@)[@:@]", "[@]", "{k: (@)}",
         "{k: .a | .b, (@ | values): 1}", '"x\\(@)"', '@text "\\(@)"', "(@) == (@)", "(@) == null", '"a" != (@)', "(@) < (@)",
         "@ // @", "@ and @", "@ or @", "@ + @", "@ == @", "-(@)", "(@) |= (@)", "(.a = (@))",
         "if @ then @ else @ end", "if @ then @ elif @ then @ else @ end", "try (@) catch (@)", "try (@)",
         "(@) as $x | @", "@ as $x | @", "(@) as [$x] | @", "(@) as {a: $x} | @", "(@) as $oldObject | @",
         "def f: @; @", "def g(f): @; g(@)", "def g($x): @; g(@)", "def g(f): def f: @; f; g(@)", "def not: @; @ | not",
         "def select(f): @; select(@)", "reduce (@) as $x (@; @)", "foreach (@) as $x (@; @; @)", "label $out | @",
         "select(@)", "all(@; @)", "any(@; @)", "all(@)", "any(@)", "map(@)", "first(@)", "isempty(@)", "has(@)",
         "error(@)", "limit(2; @)", "IN(@)", "sort_by(@)", "[path(.a[]?, .b.c?)]"]


def make_value(rng, depth):
    shape = rng.random() if depth else 1
    if shape < 0.65:
        return {key: make_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randint(2, 3))}
    if shape < 0.85:
        return [make_value(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    return rng.choice([None, False, 0, 1, "a", "b"])


def make_program(rng, depth, leaves):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(leaves)
    form = rng.choice(FORMS)
    if form.startswith("def"):  # no endless recursion
        leaves = [leaf for leaf in leaves if leaf not in ("f", "not")] if "g(f): @" not in form else leaves
        form = form.replace("def select(f): @", "def select(f): (.a, f)").replace("def not: @", "def not: .b")
    first, *rest = form.replace("@text", "\0").split("@")
    operand = "({})" if any(sign in form for sign in ("@ ==", "@ as")) and depth > 1 else "{}"
    return (first + "".join(operand.format(make_program(rng, depth - 1, leaves)) + piece for piece in rest)).replace(
        "\0", "@text")


def outputs(projectgate, folder, programs, preamble):
    """Each program runs alone, on its own object, and its outputs come back as a finding's message."""
    entries = [{"group": "", "kind": "ConfigMap", "name": f"case-{index}", "validation": [{
        "jq": f"{preamble}.spec | def f: .c; .a as $x | [try ({program}) catch [.]] | error(tojson)"}]}
        for index, program in enumerate(programs)]
    policies = replace_file(folder / "policy.json", tenant("team-a", require=entries))
    result = projectgate("check", "-p", policies, "--old", folder / "old.json", "-o", "json", folder / "new.json")
    assert result.returncode == 1, result.stderr
    return [each["findings"][0]["message"] for each in json.loads(result.stdout)["results"]]


@pytest.mark.parametrize("seed", range(2))
def test_a_rule_sees_what_it_would_on_the_whole_object(projectgate, tmp_path, seed):
    rng = random.Random(seed)
    programs = [make_program(rng, rng.randint(1, 3), LEAVES) for _ in range(500)]
    for name in ("old.json", "new.json"):
        replace_file(tmp_path / name, [ref("v1", "ConfigMap", f"case-{index}", "team-a", spec=make_value(rng, 3))
                                       for index in range(len(programs))])
    selected = outputs(projectgate, tmp_path, programs, "")
    whole = outputs(projectgate, tmp_path, programs, "[., $oldObject] as $_ | ")
    assert len(set(whole)) > len(programs) / 4
    assert [case for case in zip(programs, selected, whole, strict=True) if case[1] != case[2]] == []


def test_an_updated_constant_is_no_longer_taken_for_one(projectgate, tmp_path):
    for name in ("old.json", "new.json"):
        replace_file(tmp_path / name, [ref("v1", "ConfigMap", "case-0", "team-a", spec={"a": "b", "b": "reached"})])
    [message] = outputs(projectgate, tmp_path, ['"a" | (., .) |= $oldObject.spec[.]'], "")
    assert '["reached"]' in message
