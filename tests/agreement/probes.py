"""One write, and policies that answer with what they see, for tables that go command by command."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from commands import action_run_arguments, diff_arguments
from generators import Write
from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import run_projectgate
from harness.chart import project_policy
from harness.tenants import placed, replace_file, tracked

OLD = tracked(ref("v1", "ConfigMap", "settings", "shop", data={"level": "info"}), "web")
NEW = OLD | {"data": {"level": "debug"}}
# The commands that read files, and judge a write or evaluate a rule on it.
JUDGING = ["check", "explain", "eval", "action run", "diff", "test"]
_REPORT = '"saw[\\($params.policy)|\\($user)|\\($groups | join(","))|\\($app)]"'


def groups_in(namespace):
    return ["system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated"]


def stock_actor(command, namespace):
    account = "argocd-server" if command == "action run" else "argocd-application-controller"
    return f"system:serviceaccount:{namespace}:{account}", groups_in(namespace)


# The user and the groups that are given, and the groups that rules see.
ACTORS = {
    "a person has no groups": ("carol", [], []),
    "a ServiceAccount has those of its namespace": ("system:serviceaccount:ci:deployer", [], groups_in("ci")),
    "half a ServiceAccount's name is a person's": ("system:serviceaccount:ci", [], []),
    "a person has those given": ("carol", ["ops", "dev"], ["ops", "dev"]),
    "those given replace a ServiceAccount's": ("system:serviceaccount:ci:deployer", ["ops"], ["ops"]),
    "those given replace the default user's": ("", ["ops"], ["ops"]),
}


def flags_for(user, groups):
    return (["--user", user] if user else []) + [word for group in groups for word in ("--group", group)]


def warns_of(text, kind, namespace):
    return any(kind in line and namespace in line for line in text.splitlines())


def shop(namespace: str) -> dict:
    return placed(app_project("shop", sourceNamespaces=["apps"]), namespace)


def web(namespace: str) -> dict:
    return placed(application("web", "shop"), namespace)


def probe(namespace: str, name: str = "probe") -> dict:
    """A policy that denies the write, with a message that `Answer` reads."""
    validation = [{"name": "probe", "jq": "false", "messageJq": _REPORT}]
    return placed(project_policy(name, projects=["shop"], params={"policy": name},
                                 require=[{"group": "", "kind": "ConfigMap", "validation": validation}]), namespace)


@dataclass
class Answer:
    """What a command printed, or what the webhook answered and logged."""

    output: str
    warnings: str

    @property
    def policies(self) -> set[str]:
        """The probes that ran."""
        return set(re.findall(r"saw\[([\w-]+)\|", self.output)) - {"null"}

    def _seen(self) -> tuple[str, ...]:
        seen = set(re.findall(r"saw\[[\w-]+\|([^|]*)\|([^|]*)\|([^]]*)\]", self.output))
        assert len(seen) == 1, self
        return seen.pop()

    @property
    def actor(self) -> tuple[str, list[str]]:
        user, groups, _ = self._seen()
        return user, groups.split(",") if groups else []

    @property
    def app(self) -> str:
        return self._seen()[2]


def answer_of(*arguments) -> Answer:
    run = run_projectgate(*arguments)
    assert run.returncode in (0, 1), run.stderr
    return Answer(run.stdout, run.stderr)


def ask(folder: Path, command: str, documents: list[dict], *flags: str, **suite) -> Answer:
    """`diff` previews the Application among `documents`. `suite` adds to the fields of the suite that `test` runs."""
    policies = replace_file(folder / "policies.json", documents)
    manifest = replace_file(folder / "new.json", [NEW])
    if command == "test":
        suite = {"apiVersion": "projectgate.dev/v1alpha1", "kind": "PolicyTest", "policies": [policies.name],
                 "project": "shop", "object": NEW, "cases": [{"name": "write", "expect": "allow"}], **suite}
        return answer_of("test", replace_file(folder / "probe.test.yaml", json.dumps(suite)), *flags)
    if command == "diff":
        previewed = next(each for each in documents if each["kind"] == "Application")
        arguments = diff_arguments(folder, previewed, [Write(OLD, NEW)])
    elif command == "action run":
        arguments = action_run_arguments(folder, [Write(OLD, NEW)])
    else:
        arguments = {"check": ["check", manifest], "explain": ["explain", manifest], "eval": ["eval", _REPORT, manifest],
                     "eval without a file": ["eval", _REPORT], "lint": ["lint"], "export": ["export"]}[command]
    return answer_of(*arguments, "-p", policies, *flags)
