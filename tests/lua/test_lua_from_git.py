"""--customizations with a git URL."""

import shutil
from urllib.parse import quote

import pytest
from harness.git import Repository
from lua_scripts import WIDGET, write
from previews import FileServer

SCRIPT = "resource_customizations/example.com/Widget/health.lua"


def says(message):
    return f'return {{status = "Healthy", message = "{message}"}}'


@pytest.fixture
def health(projectgate, tmp_path):
    def run_health(*flags, variable=None):
        return projectgate("health", write(tmp_path / "widget.yaml", WIDGET), *flags,
                           env={"XDG_CACHE_HOME": tmp_path / "cache", "PROJECTGATE_CUSTOMIZATIONS": variable})
    return run_health


def test_the_revision_chooses_the_scripts_and_the_flag_wins_over_the_variable(health, repository):
    # Argo CD's own repository has such links among its test data.
    (repository.directory / "link").symlink_to("../outside")
    repository.commit({SCRIPT: says("old")})
    repository.git("tag", "v1.0.0")
    repository.commit({SCRIPT: says("new")})
    assert health(variable=f"{repository.url}#v1.0.0").stdout == "Healthy: old\n"
    assert health("--customizations", repository.url, variable=f"{repository.url}#v1.0.0").stdout == "Healthy: new\n"


def test_a_commit_that_is_in_the_cache_needs_no_server(health, repository, tmp_path):
    source = f"{repository.url}#{repository.commit({SCRIPT: says('kept')})}"
    assert health(variable=source).returncode == 0
    shutil.rmtree(repository.directory)
    assert health(variable=source).stdout == "Healthy: kept\n"
    assert health("--cache-dir", tmp_path / "empty", variable=source).returncode == 2


@pytest.mark.parametrize("files, suffix, cause", [
    ({SCRIPT: '\nerror("no")'}, "#main", "#main[example.com/Widget/health.lua]:2: no"),
    ({SCRIPT: ""}, "#v9", '"v9" is no branch, tag or commit'),
    ({SCRIPT: ""}, "?ref=main", "write it as URL#REVISION"),
    ({"health.lua": ""}, "#main", "has no folder resource_customizations"),
])
def test_a_failure_names_its_cause(health, repository, files, suffix, cause):
    repository.commit(files)
    result = health("--customizations", repository.url + suffix)
    assert result.returncode == 2 and cause in result.stderr


def test_a_script_cannot_be_a_link_to_a_file_outside(health, repository, tmp_path):
    (repository.directory / SCRIPT).parent.mkdir(parents=True)
    (repository.directory / SCRIPT).symlink_to(write(tmp_path / "outside.lua", says("outside")))
    repository.commit({})
    result = health(variable=repository.url)
    assert result.returncode == 2 and "does not stay inside" in result.stderr


def test_credentials_are_used_and_never_shown(health, tmp_path):
    Repository(tmp_path / "served/locked/scripts").commit({SCRIPT: 'error("it ran")'})
    with FileServer(tmp_path / "served") as server:
        place = server.url.removeprefix("http://") + "/locked/scripts"
        for start, cause in [(f"http://robot:{quote(server.PASSWORD)}", "it ran"),
                             ("http://robot:marker-wrong", "git failed"), ("http://marker-token", "git failed"),
                             ("http://robot:marker#1", "percent-encode"), ("http://robot:a@marker/1", "percent-encode"),
                             ("HTTP://marker-token", "must start with"), ("robot:marker", "needs an https:// URL")]:
            result = health(variable=f"{start}@{place}#main")
            assert cause in result.stderr and "marker" not in result.stdout + result.stderr


def test_only_the_flag_sets_the_script_beside_a_test_aside(projectgate, repository, tmp_path):
    repository.commit({SCRIPT: says("from git")})
    write(tmp_path / "health.lua", says("beside"))
    write(tmp_path / "widget.yaml", WIDGET)
    case = {"inputPath": "widget.yaml", "healthStatus": {"status": "Healthy", "message": "beside"}}
    command = ["test", write(tmp_path / "health_test.yaml", {"tests": [case]}), "--cache-dir", tmp_path / "cache"]
    assert projectgate(*command, env={"PROJECTGATE_CUSTOMIZATIONS": repository.url}).returncode == 0
    assert '"from git"' in projectgate(*command, "--customizations", repository.url).stdout
