"""CPU and latency per review, with one project."""

from statistics import median

from bench import contestants
from bench.contestants import Stage
from bench.fleet import make_fleet
from bench.objects import compact, config_map_create, crd_create, deployment_update
from bench.report import Section, Target

ROUNDS = 3


def measure_reviews(stage: Stage) -> list[Section]:
    fleet = make_fleet(stage.scratch, 1)
    kinds = {"Deployment update": deployment_update(), "ConfigMap create": config_map_create(), "CRD create": crd_create()}
    samples = {f"{kind}, {len(compact(sample.review)) / 1024:,.0f} KiB": sample for kind, sample in kinds.items()}
    label, update = next(iter(samples.items()))
    with contestants.projectgate(stage, fleet) as gate, contestants.opa(stage, fleet) as opa, \
            contestants.floor(stage) as floor:
        field = [gate, opa, floor]
        for contestant in field:
            contestant.send([update], 1)
        for _ in range(ROUNDS):
            for each, sample in samples.items():
                for contestant in field:
                    contestant.add_cost(each, [sample], 2 if each == label else 1)
        rate = int(opa.costs[label].rate / 2)
        paced = [{contestant.name: contestant.send([update], 3, rate=rate) for contestant in field} for _ in range(ROUNDS)]

    def latency(name: str, figure: str) -> float:
        return median(getattr(outcomes[name], figure) for outcomes in paced)

    rows = [["", *(contestant.name for contestant in field)],
            *([f"{each}: reviews per CPU second", *(f"{one.costs[each].rate:,.0f}" for one in field)] for each in samples),
            *([f"Deployment update at {rate} a second: {figure}", *(f"{latency(one.name, figure):.2f} ms" for one in field)]
              for figure in ("p50", "p99"))]
    targets = [
        Target("Deployment reviews per CPU second, to OPA's", gate.costs[label].rate / opa.costs[label].rate, at_least=10),
        Target("p99 at the same rate, to OPA's", latency(gate.name, "p99") / latency(opa.name, "p99"), at_most=0.5)]
    bars = {each: {one.name: 1e6 / one.costs[each].rate for one in field} for each in samples}
    return [Section("Reviews", rows, targets, bars)]
