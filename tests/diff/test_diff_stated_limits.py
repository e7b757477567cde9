"""The limits of size and depth in docs/ci/diff.md, just below and just above."""

import json

import pytest

from harness.binary import run_projectgate
from harness.git import Repository
from harness.network import free_port
from previews import Preview, app, config_map, write

MIB = 1 << 20


def test_submodules_nest_five_deep(diff, tmp_path):
    chain = [Repository(tmp_path / f"level-{level}") for level in range(7)]
    commit = chain[0].commit({"a.yaml": config_map("deepest")})
    for inner, outer in zip(chain, chain[1:]):
        (outer.directory / "in").mkdir()
        outer.git("update-index", "--add", "--cacheinfo", f"160000,{commit},in")
        commit = outer.commit({".gitmodules": f'[submodule "in"]\npath = in\nurl = {inner.url}\n'})
    assert list(diff([], app(chain[5].url, "in/in/in/in/in")).changes) == ["add ConfigMap deepest"]
    diff([], app(chain[6].url, ".")).assert_fails("submodules nest deeper than the limit of 5")


def test_children_are_followed_twenty_deep(diff, repository):
    levels = [app(repository.url, f"level-{level}", f"level-{level}") for level in range(22)]
    repository.commit({f"level-{level}/a.yaml": child for level, child in enumerate(levels[1:])})
    preview = diff([], levels[0], "--recursive", "--max-depth", "20")
    assert len(preview.report["applications"]) == 21
    assert "argocd/level-21 was not followed: it is past the depth limit of 20" in preview.stderr
    diff([], levels[0], "--recursive", "--max-depth", "21").assert_fails("from 1 to 20")


def test_a_preview_covers_500_applications(diff, repository):
    children = [app(repository.url, "empty", f"child-{number}") for number in range(500)]
    repository.commit({"empty/a.txt": "", "below/a.json": json.dumps({"kind": "List", "items": children[1:]}),
                       "above/a.json": json.dumps({"kind": "List", "items": children})})
    assert len(diff([], app(repository.url, "below"), "--recursive").report["applications"]) == 500
    diff([], app(repository.url, "above"), "--recursive").assert_fails("more Applications than the limit of 500")


def test_a_directory_holds_64_mib(diff, repository):
    for number in range(63):
        (repository.directory / f"link-{number}.yaml").symlink_to("a.yaml")
    repository.commit({"a.yaml": "# +argocd:skip-file-rendering\n".ljust(MIB), "more/b.yaml": "\n"})
    assert diff([], app(repository.url, ".")).changes == {}
    diff([], app(repository.url, ".", directory={"recurse": True})).assert_fails("the limit of 64 MiB")


@pytest.mark.parametrize("size", [64 * MIB, 64 * MIB + 1])
def test_a_program_prints_64_mib(diff, repository, tmp_path, size):
    repository.commit({"a.txt": ""})
    plugin = write(tmp_path / "plugin.yaml", {
        "kind": "ConfigManagementPlugin", "metadata": {"name": "loud"},
        "spec": {"init": {"command": ["head", "-c", str(size), "/dev/zero"]}, "generate": {"command": ["true"]}}})
    preview = diff([], app(repository.url, ".", plugin={"name": "loud"}), "--plugin", plugin)
    if size == 64 * MIB:
        assert preview.changes == {}
    else:
        preview.assert_fails("printed more than the limit of 64 MiB")


def test_an_application_past_2_mib_is_not_sent(projectgate, tmp_path):
    (tmp_path / "app.json").write_text(json.dumps(app("url", ".", helm={"values": "x" * 2 * MIB})))
    Preview(run_projectgate("diff", "--app", tmp_path / "app.json", "--server", f"https://127.0.0.1:{free_port()}",
                            env={"ARGOCD_AUTH_TOKEN": None})).assert_fails("the limit of 2 MiB")
