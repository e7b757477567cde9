"""Each limit that `check` meets, from below and from above, under a memory cap."""

import json
import os

import pytest

from harness.binary import BINARY, is_sanitized
from harness.check import CONFIG_MAP, findings_of, project, requiring
from harness.programs import fail_on_crash, run

KIB, MIB = 1 << 10, 1 << 20
HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\n"


@pytest.fixture(scope="module")
def cap(projectgate):
    return [] if is_sanitized() else ["prlimit", f"--as={768 * MIB}"]


@pytest.fixture
def capped(check, cap):
    def run_capped(*arguments, **options):
        result = run(*cap, BINARY, "check", *arguments, cwd=check.folder, check=False, **options)
        fail_on_crash("projectgate", result.returncode, result.stderr)
        return result

    check.run = run_capped
    return check


def assert_refused(result, cause):
    assert result.returncode == 2 and cause in result.stderr, result.stderr


def test_file_size(capped):
    path = capped.folder / "large.json"
    arguments = ["-p", capped.write("p.yaml", project()), path]
    try:
        path.write_bytes(json.dumps(CONFIG_MAP).encode().ljust(256 * MIB))
        assert capped.run(*arguments).returncode == 0
        os.truncate(path, 256 * MIB + 1)
        assert_refused(capped.run(*arguments), "larger than the limit of 256 MiB")
    finally:
        path.unlink()


def test_an_endless_input(capped):
    assert_refused(capped.run("-p", "/dev/zero", "-"), "larger than the limit of 256 MiB")


NESTED = {
    "flow": lambda depth: HEAD + "spec: " + "[" * (depth - 1) + "]" * (depth - 1),
    "block": lambda depth: HEAD + "spec:\n" + "- " * (depth - 1) + "1",
    "alias": lambda depth: HEAD + f"a: &a {'[' * 100}{']' * 100}\nspec: {'[' * (depth - 101)}*a{']' * (depth - 101)}",
    "json": lambda depth: json.dumps(CONFIG_MAP)[:-1] + ', "spec": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}",
}


@pytest.mark.parametrize("nested", NESTED.values(), ids=NESTED)
def test_nesting(capped, nested):
    assert findings_of(capped(requiring("[.spec | .. | arrays] | length == 199"), nested(200))) == []
    for depth in (201, 4_000_000):
        assert_refused(capped(project(), nested(depth)), "nested deeper than the limit of 200")


def test_alias_expansion(capped):
    """The anchor counts as one copy, and the file's size allows 16 beside the 128 that make 8 MiB."""
    def with_aliases(count):
        return HEAD + f"a: &a {'x' * (64 * KIB)}\nb: [{'*a, ' * count}]"

    assert capped(project(), with_aliases(143)).returncode == 0
    assert_refused(capped(project(), with_aliases(144)), "aliases expand past the limit of 8 MiB plus 16 times")


def test_aliases_of_aliases(capped):
    laughs = "a0: &a0 {k: v}\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    assert_refused(capped(project(), HEAD + laughs), "aliases expand past the limit")


def test_rule_text(capped):
    def rule(size):
        return '.kind != "'.ljust(size - 1, "x") + '"'

    def defs(size):
        return f"def long: {rule(size - 11)};"

    assert findings_of(capped(requiring(rule(64 * KIB), "long", defs=defs(64 * KIB)))) == []
    assert_refused(capped(requiring(rule(64 * KIB + 1))), "jq: does not compile: it is longer than the limit of 64 KiB")
    assert_refused(capped(requiring("long", defs=defs(64 * KIB + 1))), "spec.defs: it is longer than the limit of 64 KiB")


@pytest.mark.parametrize("rule, below, above, cause", [
    ("reduce range({}) as $_ (true; .)", 10_000, 10**12, "250 ms"),
    ("[] | .[{}] = 1 | true", MIB // 4, 17 * MIB, "256 MiB"),  # an item takes 16 bytes
])
def test_the_budget_of_jq(capped, rule, below, above, cause):
    assert findings_of(capped(requiring(rule.format(below)))) == []
    result = capped(requiring(rule.format(above)))
    assert findings_of(result) == ["r0 error"] and f"budget of {cause} of jq" in result.stdout
