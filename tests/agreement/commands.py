"""How each command is asked for its verdicts on the same writes."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from generators import Actor, App, Installation, Write
from harness.api import ref
from harness.binary import Webhook, admission_review, run_projectgate
from harness.git import Repository
from harness.tenants import replace_file


class Finding(NamedTuple):
    project: str
    policy: str
    rule: str
    outcome: str
    mode: str


class Verdict(NamedTuple):
    allowed: bool
    findings: list[Finding]  # sorted


class SuiteVerdict(NamedTuple):
    """As much of a verdict as `test` prints."""

    result: str
    findings: list[tuple[str, str, str]]  # project, policy and rule, sorted


def as_suite_verdict(verdict: Verdict) -> SuiteVerdict:
    erred = any(finding.outcome == "error" for finding in verdict.findings)
    result = "error" if erred else "deny" if not verdict.allowed else "warn" if verdict.findings else "allow"
    return SuiteVerdict(result, [finding[:3] for finding in verdict.findings])


def finding_of(fields: dict) -> Finding:
    return Finding(*(fields[name] for name in Finding._fields))


def verdict_of(result: dict) -> Verdict:
    return Verdict(result["allowed"], sorted(map(finding_of, result["findings"])))


def rules_named_in(text: str) -> list[tuple[str, str, str]]:
    return sorted(re.findall(r"\(project ([^,]+), (?:([^,]+), )?rule ([^)]+)\)", text))


def report_of(*arguments: Any, **options: Any) -> dict:
    run = run_projectgate(*arguments, "-o", "json", **options)
    assert run.returncode in (0, 1), run.stderr
    return json.loads(run.stdout)


def actor_flags(actor: Actor) -> list[str]:
    groups = [word for group in actor.groups for word in ("--group", group)]
    return (["--user", actor.user] if actor.names_user else []) + (groups if actor.names_groups else [])


def serve_flags(installation: Installation) -> list[str]:
    """Gates every actor. argocd-server is gated anyway."""
    users = [word for actor in installation.actors() for word in ("--controller-user", actor.user)]
    return [*namespace_flags(installation), *users]


def namespace_flags(installation: Installation) -> list[str]:
    return [] if installation.namespace == "argocd" else ["--argocd-namespace", installation.namespace]


def respond(webhook: Webhook, actor: Actor, write: Write) -> dict:
    return webhook.review(admission_review(write.new, write.old,
                                           userInfo={"username": actor.user, "groups": actor.groups}))


def findings_counted(webhook: Webhook) -> Counter:
    """By the labels of their series."""
    series = [line.rpartition(" ") for line in webhook.ops("/metrics").text.splitlines()
              if line.startswith("projectgate_rule_results_total{") and 'outcome="pass"' not in line]
    return Counter({labels: int(count) for labels, _, count in series})


def ask_serve(webhook: Webhook, actor: Actor, writes: list[Write]) -> list[Verdict]:
    """A response has no outcomes and no audit findings, so they come from the metrics, which it must bear out."""
    verdicts = []
    counted = findings_counted(webhook)
    for write in writes:
        response = respond(webhook, actor, write)
        before, counted = counted, findings_counted(webhook)
        findings = sorted(finding_of(dict(re.findall(r'(\w+)="([^"]*)"', labels)))
                          for labels in (counted - before).elements())
        said = {"enforce": response.get("status", {}).get("message", ""), "warn": " ".join(response.get("warnings", []))}
        for mode, text in said.items():
            assert rules_named_in(text) == [each[:3] for each in findings if each.mode == mode], (response, findings)
        verdicts.append(Verdict(response["allowed"], findings))
    return verdicts


@dataclass
class Question:
    """What an offline command is asked: one actor's writes for one Application. It gives a verdict for each."""

    policies: Path
    app: App
    actor: Actor
    writes: list[Write]
    folder: Path
    inventory: Path | None = None

    def inventory_flags(self) -> list:
        return ["--inventory", self.inventory] if self.inventory else []

    def flags(self) -> list:
        """None names Argo CD's namespace, or the Application's: the command must find both in the files."""
        return ["-p", self.policies, "--app", self.app.document["metadata"]["name"], *actor_flags(self.actor),
                *self.inventory_flags()]


def identity(obj: dict) -> tuple[str, str]:
    return obj["kind"], obj["metadata"]["name"]


def in_order_of(writes: list[Write], results: list[dict]) -> list[Verdict]:
    verdicts = {(result["kind"], result["name"]): verdict_of(result) for result in results}
    assert len(results) == len(writes)
    return [verdicts[identity(write.subject)] for write in writes]


def ask_check(question: Question) -> list[Verdict]:
    writes, results = question.writes, []
    old = replace_file(question.folder / "old.json", [write.old for write in writes if write.operation == "UPDATE"])
    for objects, flags in [([write.new for write in writes if write.new], ["--old", old]),
                           ([write.old for write in writes if not write.new], ["--operation", "DELETE"])]:
        if objects:
            manifests = replace_file(question.folder / "manifests.json", objects)
            results += report_of("check", *question.flags(), *flags, manifests)["results"]
    return in_order_of(writes, results)


def ask_test(question: Question) -> list[SuiteVerdict]:
    """Every case expects `allow`, because only one that fails prints its verdict."""
    actor = question.actor
    suite = {"apiVersion": "projectgate.dev/v1alpha1", "kind": "PolicyTest", "policies": [str(question.policies)],
             "project": question.app.project, "app": question.app.label,
             **({"inventory": str(question.inventory)} if question.inventory else {}),
             **({"user": actor.user} if actor.names_user else {}),
             **({"groups": actor.groups} if actor.names_groups else {}),
             "cases": [{"name": f"write {index}", "operation": write.operation, "object": write.subject,
                        **({"old": write.old} if write.operation == "UPDATE" else {}), "expect": "allow"}
                       for index, write in enumerate(question.writes)]}
    results = report_of("test", replace_file(question.folder / "writes.test.yaml", json.dumps(suite)))["results"]
    return [SuiteVerdict("allow", []) if result["passed"] else
            SuiteVerdict(re.search(r"expected allow, got (\w+)", result["message"])[1], rules_named_in(result["message"]))
            for result in results]


def diff_arguments(folder: Path, application: dict, writes: list[Write]) -> list:
    """Commits the old objects and then the new, and proposes that the Application moves from one to the other."""
    repository = Repository(folder / "repository")
    arguments = ["diff", "--cache-dir", folder / "cache"]
    for flag, objects in [("--live", [write.old for write in writes]), ("--app", [write.new for write in writes])]:
        revision = repository.commit({"all.json": json.dumps(ref("v1", "List", items=list(filter(None, objects))))})
        source = {"repoURL": repository.url, "path": ".", "targetRevision": revision}
        at_revision = application | {"spec": application["spec"] | {"source": source}}
        arguments += [flag, replace_file(folder / f"{flag[2:]}.json", json.dumps(at_revision))]
    return arguments


def ask_diff(question: Question) -> list[Verdict]:
    report = report_of(*diff_arguments(question.folder, question.app.document, question.writes),
                       "-p", question.policies, *actor_flags(question.actor), *question.inventory_flags())
    return in_order_of(question.writes, report["changes"])


def lua_literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{%s}" % ", ".join(f"[{lua_literal(key)}] = {lua_literal(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "{%s}" % ", ".join(map(lua_literal, value))
    return json.dumps(value, ensure_ascii=False)


def action_run_arguments(folder: Path, writes: list[Write]) -> list:
    """Of an action that makes these writes. The first is a patch of the object that it runs on."""
    source = writes[0].old
    script = folder / "scripts" / source["apiVersion"].rpartition("/")[0] / source["kind"] / "actions/write/action.lua"
    script.parent.mkdir(parents=True, exist_ok=True)
    outputs = [{"operation": "patch" if write.old else "create", "resource": write.new} for write in writes]
    script.write_text("return " + lua_literal(outputs), encoding="utf-8")
    return ["action", "run", "write", "--customizations", folder / "scripts",
            "--resource", replace_file(folder / "source.json", json.dumps(source))]


def ask_action_run(question: Question) -> list[Verdict]:
    report = report_of(*action_run_arguments(question.folder, question.writes), *question.flags())
    return [verdict_of(operation) for operation in report["operations"]]


def ask_audit(kubeconfig: Path, installation: Installation, actor: Actor, writes: list[Write], *flags) -> list[Verdict]:
    """`writes` must be an unchanged update of each object that the installation manages."""
    report = report_of("audit", "--kubeconfig", kubeconfig, "--project", f"team-{installation.seed}-*",
                       *namespace_flags(installation), *actor_flags(actor), *flags)
    assert report["summary"]["objects"] == len(writes)
    verdicts = {(result["kind"], result["name"]): verdict_of(result) for result in report["results"]}
    # It only counts the objects that have no findings.
    return [verdicts.get(identity(write.subject), Verdict(True, [])) for write in writes]
