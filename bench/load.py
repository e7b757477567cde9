"""Drives bench_load."""

import json
from dataclasses import asdict, dataclass, field

from bench.objects import Sample, compact
from harness.binary import BINARY
from harness.programs import run


@dataclass
class Case:
    body: str
    expected: str  # text that the response must hold, with status 200


@dataclass
class Plan:
    """Sends the cases in turn, until `count` are sent or the time is up."""

    port: int
    path: str
    cases: list[Case]
    milliseconds: int
    count: int = 10**9
    connections: int = 8
    rate: int = 0  # requests a second; 0 sends each as soon as a connection is free
    method: str = "POST"
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "application/json"})


@dataclass
class Outcome:
    count: int
    seconds: float
    p50: float  # milliseconds
    p99: float
    slowest: float
    surprises: list[dict]  # each unexpected response: case, status (0 if the connection failed), text, times


def cases_of(samples: list[Sample]) -> list[Case]:
    return [Case(compact(sample.review), sample.broken_rule or '"allowed":true') for sample in samples]


def try_load(plan: Plan) -> Outcome:
    result = run(BINARY.with_name("bench_load"), "-", stdin=json.dumps(asdict(plan)), timeout=plan.milliseconds / 1000 + 60)
    return Outcome(**json.loads(result.stdout))


def load(plan: Plan) -> Outcome:
    outcome = try_load(plan)
    if outcome.surprises:
        raise SystemExit(f"Unexpected responses from {plan.path}: {outcome.surprises[:3]}")
    return outcome
