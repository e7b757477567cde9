"""`check` reads a large file in parallel, and keeps only an outline of each manifest until it judges it."""

import json

import pytest
import yaml

from harness.api import ref
from harness.argocd import app_project
from harness.chart import project_policy
from harness.tenancy import required

COUNT = 600
POLICY = [app_project("team-a"), project_policy("team-a", require=[
    required("", "ConfigMap", '(.data.number | tonumber) % 7 != 0 and ($oldObject == null or $oldObject.data == .data)', "no")
    | {"operations": ["CREATE", "UPDATE", "DELETE"]}])]


def config_maps():
    return [ref("v1", "ConfigMap", f"map-{number}", "team-a", data={"number": str(number)}) for number in range(COUNT)]


@pytest.fixture
def check_text(projectgate, tmp_path):
    (tmp_path / "policy.yaml").write_text(yaml.safe_dump_all(POLICY))
    return lambda text, *flags: projectgate("check", "-p", tmp_path / "policy.yaml", "-o", "json", *flags, "-", stdin=text)


@pytest.mark.parametrize("operation", ["CREATE", "UPDATE", "DELETE"])
def test_each_manifest_of_a_large_file_keeps_its_place_and_its_content(check_text, operation):
    text = "".join(f"---\n{yaml.safe_dump(each)}" for each in config_maps())
    results = json.loads(check_text(text, "--operation", operation).stdout)["results"]
    lines = text.splitlines()
    assert [(each["name"], each["allowed"]) for each in results] == [(f"map-{n}", n % 7 != 0) for n in range(COUNT)]
    assert all(f"  name: {each['name']}" in lines[each["line"]:each["line"] + 6] for each in results)
    assert {finding["outcome"] for each in results for finding in each["findings"]} == {"fail"}


def test_the_first_of_several_faults_is_reported(check_text):
    parts = [yaml.safe_dump(each) for each in config_maps()]
    parts[200] = parts[500] = "a: b: c\n"
    text = "---\n".join(parts)
    result = check_text(text)
    assert result.returncode == 2 and f":{text.splitlines().index('a: b: c') + 1}: not valid YAML" in result.stderr


def test_the_limit_on_aliases_is_for_the_whole_file(check_text):
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 8)}]\n" for n in range(1, 4))
    parts = [f"{yaml.safe_dump(each)}l0: &l0 x\n{levels}" for each in config_maps()]
    assert check_text("---\n".join(parts[:200])).returncode == 1
    first, second = (check_text("---\n".join(parts)) for _ in range(2))
    assert first.returncode == 2 and "YAML aliases expand past the limit" in first.stderr and first.stderr == second.stderr
