"""What the edit of one policy costs `serve` on a cluster, among few projects and among many."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median
from typing import Iterator

from bench import usage
from bench.contestants import Contestant, Stage, require_verdict
from bench.fleet import policy, synced_application
from bench.load import Outcome
from bench.objects import Object, Sample, deployment, deployment_update, review
from bench.report import Section, Target
from bench.stub_api_server import StubApiServer, watching_stub
from harness.argocd import app_project
from harness.binary import admission_review
from harness.network import fetch
from harness.tenants import tracked

FEW, MANY = 50, 5000
ACTIVE = [f"team-{index}" for index in range(FEW)]  # these sync, and their policies are edited
EDIT_ROUNDS, EDITS = 4, 25
LATENCY_ROUNDS, SECONDS, RATE = 4, 4, 600


def first_policy(project: str) -> Object:
    """One of its rules is its own, and the others have the same text in every project."""
    made = policy(project)
    made["spec"]["require"][0]["validation"][0] = policy(project, project)["spec"]["require"][0]["validation"][0]
    made["metadata"]["generation"] = 1
    return made


@dataclass
class Install:
    api: StubApiServer
    gate: Contestant
    numbers: Iterator[int] = field(default_factory=itertools.count)

    def edit(self) -> None:
        """Gives a policy ten new rules, through admission, and waits until a write shows that they are in force."""
        number = next(self.numbers)
        project, variant = ACTIVE[number % len(ACTIVE)], f"edit-{number}"
        old = self.api.policy(project)
        new = old | {"spec": policy(project, variant)["spec"],
                     "metadata": old["metadata"] | {"generation": old["metadata"]["generation"] + 1}}
        self.require_allowed("/validate-policy", admission_review(new, old, "admin"))
        self.api.put(new)
        self.api.await_status(project)
        exempted = tracked(deployment(project, "replicas", f"legacy-{variant}"), f"{project}-app-0")
        self.require_allowed("/validate", review(exempted))

    def require_allowed(self, path: str, body: Object) -> None:
        response = fetch(f"https://127.0.0.1:{self.gate.port}{path}", body=body).json["response"]
        require_verdict("projectgate", "", response["allowed"], response.get("status", {}).get("message", ""))

    def cpu_seconds_per_edit(self) -> float:
        before = usage.cpu_seconds(self.gate.process.pid)
        for _ in range(EDITS):
            self.edit()
        return (usage.cpu_seconds(self.gate.process.pid) - before) / EDITS

    def send_during_edits(self, samples: list[Sample]) -> Outcome:
        def edit_every_second() -> None:
            start = time.monotonic()
            for second in range(SECONDS):
                time.sleep(max(0.0, start + second + 0.5 - time.monotonic()))
                self.edit()

        with ThreadPoolExecutor(1) as pool:
            editing = pool.submit(edit_every_second)
            outcome = self.gate.send(samples, SECONDS, rate=RATE)
            editing.result()
        return outcome


@contextmanager
def install(stage: Stage, size: int) -> Iterator[Install]:
    projects = [f"team-{index}" for index in range(size)]
    objects = [*(app_project(name, destinations=[{"server": "*", "namespace": name}]) for name in projects),
               *map(first_policy, projects), *(synced_application(name, 0) for name in ACTIVE)]
    with StubApiServer(stage.certificate, objects) as api, watching_stub(stage, api) as gate:
        for name in projects:
            api.await_status(name)
        yield Install(api, gate)


def measure_edits(stage: Stage) -> list[Section]:
    samples = [deployment_update(project) for project in ACTIVE]
    with install(stage, FEW) as few, install(stage, MANY) as many:
        both = (few, many)
        before = [each.gate.memory_mib() for each in both]
        costs = [median(side) for side in zip(*([each.cpu_seconds_per_edit() for each in both] for _ in range(EDIT_ROUNDS)))]
        after = [each.gate.memory_mib() for each in both]
        many.gate.send(samples, 1)
        rounds = [(many.gate.send(samples, SECONDS, rate=RATE), many.send_during_edits(samples))
                  for _ in range(LATENCY_ROUNDS)]
    latency = {figure: [median(getattr(outcome, figure) for outcome in side) for side in zip(*rounds)]
               for figure in ("p50", "p99", "slowest")}
    return [
        Section("Editing one policy on a cluster", [
            ["Projects, each with its own policy", f"{FEW}", f"{MANY:,}"],
            ["CPU time per edit", *(f"{1000 * cost:.1f} ms" for cost in costs)],
            ["Memory at the start", *(f"{mib:.0f} MiB" for mib in before)],
            [f"Memory after {EDIT_ROUNDS * EDITS} edits", *(f"{mib:.0f} MiB" for mib in after)],
        ], [Target(f"CPU time of an edit with {MANY:,} policies, to that with {FEW}", costs[1] / costs[0], at_most=1.5),
            Target(f"Memory with {MANY:,} policies after {EDIT_ROUNDS * EDITS} edits, to that before", after[1] / before[1],
                   at_most=1.2)]),
        Section(f"Reviews while one of {MANY:,} policies changes", [
            ["", "steady", "with an edit every second"],
            *([f"At {RATE} reviews a second: {figure}", *(f"{ms:.2f} ms" for ms in pair)] for figure, pair in latency.items()),
        ], [Target("p99 while a policy changes on a cluster, to the steady p99", latency["p99"][1] / latency["p99"][0],
                   at_most=2)])]
