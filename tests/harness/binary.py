"""The program under test. A sanitizer report or death by a signal fails the test that ran it."""

import functools
import os
import re
import subprocess
import uuid
from pathlib import Path
from typing import Any, Sequence

from harness import ROOT
from harness.network import Response, fetch, free_port
from harness.programs import Process, fail_on_crash, run

BINARY = Path(os.environ.get("PROJECTGATE", ROOT / "build/projectgate")).resolve()
CONTROLLER = "system:serviceaccount:argocd:argocd-application-controller"
ARGOCD_SERVER = "system:serviceaccount:argocd:argocd-server"


def run_projectgate(*arguments: Any, check: bool = False, **options: Any) -> subprocess.CompletedProcess[str]:
    """Takes the options of `run`, but leaves the exit code to the caller."""
    result = run(BINARY, *arguments, check=False, **options)
    fail_on_crash("projectgate", result.returncode, result.stderr)
    assert not check or result.returncode == 0, f"exited {result.returncode}:\n{result.stdout}{result.stderr}"
    return result


@functools.cache
def is_sanitized() -> bool:
    """A sanitizer reserves terabytes, so no memory cap can be set."""
    return "Sanitizer" in run(BINARY, "--version", env={"ASAN_OPTIONS": "help=1", "TSAN_OPTIONS": "help=1"}).stderr


def admission_review(obj: dict | None, old: dict | None = None, user: str = CONTROLLER, **request: Any) -> dict:
    """A create, an update (with `old`) or a delete (with only `old`). `request` overrides fields of the request."""
    subject = obj or old
    group, _, version = subject["apiVersion"].rpartition("/")
    return {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": str(uuid.uuid4()),
        "kind": {"group": group, "version": version, "kind": subject["kind"]},
        "resource": {"group": group, "version": version, "resource": _plural(subject["kind"].lower())},
        "name": subject["metadata"].get("name", ""),
        "namespace": subject["metadata"].get("namespace", ""),
        "operation": "DELETE" if obj is None else "CREATE" if old is None else "UPDATE",
        "userInfo": {"username": user},
        "object": obj, "oldObject": old, "dryRun": False, **request}}


def _plural(kind: str) -> str:
    return kind[:-1] + "ies" if kind.endswith("cy") else kind + "es" if kind.endswith("s") else kind + "s"


class Daemon(Process):
    """Any long-running projectgate command."""

    def __init__(self, arguments: Sequence[Any], log: Path, env: dict[str, Any] | None = None):
        super().__init__([BINARY, *arguments], log, env)
        self._killed = False

    def status_in_bytes(self, field: str) -> int:
        return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1])

    def kill(self) -> int:
        self._killed = True
        return super().kill()

    def stop(self, timeout: float = 60) -> int:
        code = super().stop(timeout)
        fail_on_crash("projectgate", 0 if self._killed else code, self.logs())
        return code


class Webhook(Daemon):
    """`projectgate serve ARGUMENTS` on free ports."""

    def __init__(self, arguments: Sequence[Any], log: Path, env: dict[str, Any] | None = None, port: int = 0):
        self.port, self.ops_port = port or free_port(), free_port()
        self.url, self.ops_url = f"https://127.0.0.1:{self.port}", f"http://127.0.0.1:{self.ops_port}"
        listen = ["--listen", f"127.0.0.1:{self.port}", "--ops-listen", f"127.0.0.1:{self.ops_port}"]
        super().__init__(["serve", *arguments, *listen], log, env)

    def ops(self, path: str) -> Response:
        return fetch(self.ops_url + path)

    def wait_ready(self) -> None:
        self.wait_until(lambda: self.ops("/readyz").ok, "/readyz")

    def post(self, body: Any, path: str = "/validate") -> Response:
        return fetch(f"{self.url}{path}?timeout=30s", "POST", body)

    def review(self, review: dict, path: str = "/validate") -> dict:
        """The `response` to an AdmissionReview."""
        answer = self.post(review, path)
        assert answer.ok, f"{answer.status} {answer.text}"
        return answer.json["response"]

    def metric(self, name: str, /, **labels: str) -> float:
        """The sum of the series that have these labels."""
        lines = [line for line in self.ops("/metrics").text.splitlines() if line.startswith((name + "{", name + " "))]
        wanted = [f'{key}="{value}"' for key, value in labels.items()]
        return sum(float(line.split()[-1]) for line in lines if all(label in line for label in wanted))
