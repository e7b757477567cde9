"""Child processes that die with pytest, and skips for the programs that are missing."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any, Callable, Sequence

import pytest

from harness.waiting import eventually

# The kernel sends the signal when the starting *thread* ends, so start servers from the main thread.
_DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"]
# A failed allocation is how a sanitized worker meets its memory budget.
_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer(?! failed to allocate)|:\d+:\d+: runtime error: ")


def unavailable(reason: str) -> None:
    if os.environ.get("PROJECTGATE_REQUIRE_CLUSTER") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require_programs(*names: str) -> None:
    missing = [name for name in names if not shutil.which(name)]
    if missing:
        unavailable(f"not on PATH: {', '.join(missing)} (`make test` installs what it can)")


def fail_on_crash(name: str, returncode: int, output: str) -> None:
    """Uses pytest.fail, which `eventually` does not take for "not yet"."""
    if report := _SANITIZER_REPORT.search(output):
        pytest.fail(f"{name} has a sanitizer report:\n{output[report.start():][:8000]}")
    if returncode < 0:
        pytest.fail(f"{name} died of {signal.Signals(-returncode).name}:\n{output[-4000:]}")


def _environment(changes: dict[str, Any] | None) -> dict[str, str]:
    return {name: str(value) for name, value in {**os.environ, **(changes or {})}.items() if value is not None}


def run(*command: Any, stdin: str | bytes = "", env: dict[str, Any] | None = None, cwd: Path | None = None,
        check: bool = True, timeout: float = 180) -> subprocess.CompletedProcess[str]:
    """`env` adds to the environment; None removes a variable."""
    words = [str(word) for word in command]
    raw = subprocess.run([*_DIE_WITH_PARENT, *words], input=stdin.encode() if isinstance(stdin, str) else stdin,
                         capture_output=True, env=_environment(env), cwd=cwd, timeout=timeout, check=False)
    result = subprocess.CompletedProcess(words, raw.returncode, raw.stdout.decode(errors="replace"),
                                         raw.stderr.decode(errors="replace"))
    assert not check or result.returncode == 0, f"{words} exited {result.returncode}:\n{result.stdout}{result.stderr}"
    return result


class Process:
    """A background program. Its stdout and stderr are appended to `log`."""

    def __init__(self, command: Sequence[Any], log: Path, env: dict[str, Any] | None = None, cwd: Path | None = None):
        self.log = log
        with log.open("ab") as output:
            self._child = subprocess.Popen([*_DIE_WITH_PARENT, *map(str, command)], stdin=subprocess.DEVNULL,
                                           stdout=output, stderr=output, env=_environment(env), cwd=cwd)
        self.pid = self._child.pid

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        self.stop()

    def logs(self) -> str:
        return self.log.read_text(errors="replace")

    def running(self) -> bool:
        return self._child.poll() is None

    def wait_until(self, probe: Callable[[], Any], what: str, timeout: float = 180) -> None:
        """Like `eventually`, but gives up as soon as the program has ended. A failure shows the end of the log."""
        try:
            eventually(lambda: not self.running() or probe(), what, timeout, interval=0.1)
            assert self.running(), f"exited {self._child.returncode} while we waited for {what}"
        except AssertionError as error:
            pytest.fail(f"{error}\n{self.log}:\n{self.logs()[-4000:]}")

    def send(self, number: signal.Signals) -> None:
        self._child.send_signal(number)

    def wait(self, timeout: float = 60) -> int:
        return self._child.wait(timeout)

    def kill(self) -> int:
        self._child.kill()
        return self._child.wait()

    def stop(self, timeout: float = 60) -> int:
        """SIGTERM, and SIGKILL if that does not do. Returns the exit code."""
        self._child.terminate()
        try:
            return self._child.wait(timeout)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()
