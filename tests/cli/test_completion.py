"""Asks each real shell what it would offer."""

import shlex

import pytest

from harness.programs import require_programs, run

# zsh completes only on a terminal, so its two output functions are replaced by ones that print.
DRIVERS = {
    "bash": 'source {script}; COMP_WORDS=({words}); COMP_CWORD={last}; _projectgate; printf "%s\\n" "${{COMPREPLY[@]}}"',
    "zsh": 'compdef() {{ :; }}; _files() {{ :; }}; _describe() {{ print -l -- ${{(M)${{${{(P)2}}%%:*}}:#${{words[-1]}}*}}; }}; '
           "source {script}; words=({words}); CURRENT=$(({last} + 1)); _projectgate",
    "fish": "source {script}; complete -C {line} | cut -f1",
}
OFFERS = {
    "projectgate exp": {"explain", "export"},
    "projectgate test --str": {"--strict"},
    "projectgate test -o j": {"json", "junit"},
    "projectgate test check --output ": {"text", "json", "junit"},
    "projectgate completion ": {"bash", "zsh", "fish"},
    "projectgate action ": {"list", "run"},
    "projectgate action run --app": {"--app", "--apply"},
    "projectgate export -p ": set(),
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_the_shell_offers_commands_flags_and_choices(projectgate, tmp_path, shell):
    require_programs(shell)
    script, empty = tmp_path / "completion", tmp_path / "empty"
    script.write_text(projectgate("completion", shell, check=True).stdout)
    empty.mkdir()
    for line, expected in OFFERS.items():
        words = line.split(" ")
        driver = DRIVERS[shell].format(script=shlex.quote(str(script)), words=shlex.join(words), last=len(words) - 1,
                                       line=shlex.quote(line))
        result = run(shell, *(["--no-config"] if shell == "fish" else []), "-c", driver, cwd=empty, env={"HOME": tmp_path})
        assert (set(result.stdout.split()), result.stderr) == (expected, ""), line
