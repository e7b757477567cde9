"""scripts/check_links.py, on small repositories."""

import subprocess
import sys

import pytest

from harness import ROOT

# Put together here, or the check would look for this page in our own repository.
GUIDE = "/".join(["docs", "guide.md"])
MISSING = GUIDE.replace("guide", "missing")
GUIDE_TEXT = """\
# The `check` command: what's new?
## Limits
## Limits
```sh
# Only a comment
```
[Back](../README.md), [up](#limits), [folder](../docs), [root](/README.md)
"""


@pytest.fixture
def check_links(tmp_path):
    def check(files):
        for name, text in {"README.md": "", GUIDE: GUIDE_TEXT, "a picture.svg": "", **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
        subprocess.run(["git", "add", "."], cwd=tmp_path, check=True)
        (tmp_path / "untracked.md").touch()
        return subprocess.run([sys.executable, ROOT / "scripts/check_links.py"], cwd=tmp_path, capture_output=True,
                              text=True)
    return check


def test_sound_links_pass(check_links):
    result = check_links({
        "README.md": f"[a]({GUIDE}#the-check-command-whats-new) [b]({GUIDE}#limits-1) ![c](a%20picture.svg)\n"
                     f"[d](https://example.invalid/{MISSING}) `[e](code.md)` <a id='own'></a> [f](#own)\n",
        "main.cpp": f"// See {GUIDE}#limits.\n"})
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


@pytest.mark.parametrize("name, text, problem", [
    ("README.md", "One line,\nand [a link](gone.md).", "2: broken link gone.md: git tracks no gone.md"),
    ("README.md", "[a](untracked.md)", "1: broken link untracked.md: git tracks no untracked.md"),
    ("README.md", "![a](gone.svg)", "1: broken link gone.svg: git tracks no gone.svg"),
    ("README.md", '<img src="gone.svg">', "1: broken link gone.svg: git tracks no gone.svg"),
    ("README.md", "[a][b]\n\n[b]: gone.md", "1: broken link gone.md: git tracks no gone.md"),
    ("README.md", "| A |\n|---|\n| [a](#gone) |", "3: broken link #gone: README.md has no such heading"),
    ("README.md", f"[a]({GUIDE}#limits-2)", f"1: broken link {GUIDE}#limits-2: {GUIDE} has no such heading"),
    ("README.md", f"[a]({GUIDE}#only-a-comment)",
     f"1: broken link {GUIDE}#only-a-comment: {GUIDE} has no such heading"),
    ("main.cpp", f"\n// See {MISSING}.", f"2: broken link {MISSING}: git tracks no {MISSING}"),
    ("values.yaml", f"# {GUIDE}#gone", f"1: broken link {GUIDE}#gone: {GUIDE} has no such heading"),
])
def test_a_broken_link_or_anchor_fails_with_its_place(check_links, name, text, problem):
    result = check_links({name: text})
    assert (result.returncode, result.stdout) == (1, f"{name}:{problem}\n"), result.stderr
