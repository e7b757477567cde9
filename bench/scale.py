"""Many projects, and many distinct rules."""

import threading
from statistics import median

from bench import contestants
from bench.contestants import Contestant, Stage
from bench.fleet import Fleet, make_fleet
from bench.load import Outcome
from bench.objects import Sample, deployment_update
from bench.report import Section, Target

RATE = 600


def many_projects(stage: Stage) -> Section:
    small, large = make_fleet(stage.scratch, 1), make_fleet(stage.scratch, 500)
    spread = [deployment_update(project) for project in large.projects]
    with contestants.projectgate(stage, small) as alone, contestants.projectgate(stage, large) as gate, \
            contestants.opa(stage, large) as opa:
        for _ in range(4):
            for contestant, samples in [(alone, spread[:1] * len(spread)), (gate, spread), (opa, spread)]:
                contestant.add_cost("update", samples, 1.5)
        memory = [contestant.memory_mib() for contestant in (alone, gate, opa)]
    rates = [contestant.costs["update"].rate for contestant in (alone, gate, opa)]
    return Section("500 projects and 5,000 Applications", [
        ["", "projectgate, 1 project", "projectgate", "OPA"],
        ["Deployment reviews per CPU second", *(f"{rate:,.0f}" for rate in rates)],
        ["Memory under load", *(f"{mib:.0f} MiB" for mib in memory)],
    ], [Target("Memory with 500 projects, to OPA's", memory[1] / memory[2], at_most=0.5),
        Target("Reviews per CPU second with 500 projects, to those with one", rates[1] / rates[0], at_least=0.9)])


def send_during_change(gate: Contestant, fleet: Fleet, samples: list[Sample], variant: str) -> Outcome:
    """The worst of the runs that it takes until the change is in force."""
    reloads = gate.process.logs().count('"reloaded"')
    threading.Timer(0.5, fleet.write, ["team-7", variant]).start()
    outcomes = []
    while gate.process.logs().count('"reloaded"') == reloads:
        if len(outcomes) == 20:
            raise SystemExit("The changed policy was not loaded within a minute.")
        outcomes.append(gate.send(samples, 3, rate=RATE))
    return max(outcomes, key=lambda outcome: outcome.p99)


def many_rules(stage: Stage) -> Section:
    fleet = make_fleet(stage.scratch, 200, distinct_rules=True)
    samples = [deployment_update(project) for project in fleet.projects]
    with contestants.projectgate(stage, fleet) as gate:
        gate.send(samples, 1)
        rounds = [(gate.send(samples, 3, rate=RATE), send_during_change(gate, fleet, samples, f"change-{number}"))
                  for number in range(5)]
        memory = gate.memory_mib()
    latency = {figure: [median(getattr(outcome, figure) for outcome in side) for side in zip(*rounds)]
               for figure in ("p50", "p99", "slowest")}
    return Section("2,000 distinct rules", [
        ["", "steady", "while one policy changes"],
        *([f"At {RATE} reviews a second: {figure}", *(f"{ms:.2f} ms" for ms in pair)] for figure, pair in latency.items()),
        ["Memory", "", f"{memory:.0f} MiB"],
    ], [Target("Seconds to be ready with 2,000 distinct rules", gate.seconds_to_start, at_most=5),
        Target("p99 while a policy file changes, to the steady p99", latency["p99"][1] / latency["p99"][0], at_most=2)])


def measure_scale(stage: Stage) -> list[Section]:
    return [many_projects(stage), many_rules(stage)]
