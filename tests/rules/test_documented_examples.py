"""Runs the examples of the overview and of the pages about writing rules, as they are written."""

import re
import shlex

import pytest
import yaml

from harness import ROOT

API_VERSION = "projectgate.dev/v1alpha1"


def page(name):
    return (ROOT / "docs" / name).read_text()


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)


def recipes():
    sections = (section.split("\n", 1) for section in page("rules/cookbook.md").split("\n## ")[1:])
    return {title: yaml.safe_load(blocks(body, "yaml")[0]) for title, body in sections}


def policy(name, spec):
    return {"apiVersion": API_VERSION, "kind": "ProjectPolicy", "metadata": {"name": name}, "spec": spec}


def test_every_recipe_allows_and_denies_what_it_says(projectgate):
    cases = yaml.safe_load((ROOT / "tests/rules/cookbook_cases.yaml").read_text())
    assert list(cases) == list(recipes())
    suites = [{"apiVersion": API_VERSION, "kind": "PolicyTest", "project": "team-a",
               **cases[title], "policies": [policy("team-a", spec), *cases[title].get("policies", [])]}
              for title, spec in recipes().items()]
    projectgate("test", "--strict", "-", stdin=yaml.safe_dump_all(suites), check=True)


def test_lint_is_silent_on_every_recipe(projectgate):
    policies = [policy(f"recipe-{number}", spec) for number, spec in enumerate(recipes().values())]
    policies += map(yaml.safe_load, blocks(page("rules/rule-sets.md"), "yaml"))
    projectgate("lint", "--strict", "-p", "-", stdin=yaml.safe_dump_all(policies), check=True)


@pytest.mark.parametrize("name", ["concepts/overview.md", "rules/helpers.md", "ci/test.md", "ci/explain.md",
                                  "rules/export.md"])
def test_commands_print_what_the_page_shows(projectgate, tmp_path, name):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for block in blocks(page(name), "yaml"):
        if file_name := re.match(r"# (\S+\.yaml)\n", block):
            (tmp_path / file_name[1]).write_text(block)
    sessions = [part for block in blocks(page(name), "console") for part in block.split("$ projectgate ")[1:]]
    assert sessions
    for session in sessions:
        command, shown = session.split("\n", 1)
        result = projectgate(*shlex.split(command), cwd=tmp_path)
        assert result.stdout == shown, result.stderr


def test_the_page_of_rule_sets_names_every_rule_and_parameter():
    for path in (ROOT / "rules").glob("*.rules.yaml"):
        spec = yaml.safe_load(path.read_text())["spec"]
        rules = re.findall(r"- name: (\S+)", path.read_text())
        for name in [path.name.split(".")[0], *spec.get("params", {}), *rules]:
            assert f"`{name}`" in page("rules/rule-sets.md")
