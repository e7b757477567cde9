"""What ten times the input costs."""

from bench import contestants, usage
from bench.contestants import Stage
from bench.fleet import make_fleet
from bench.objects import crd_create
from bench.offline import run_check
from bench.report import Section, Target

Spent = tuple[float, float]  # CPU seconds and MiB


def of_object(stage: Stage, size: int) -> Spent:
    with contestants.projectgate(stage, make_fleet(stage.scratch, 1)) as gate:
        gate.add_cost("crd", [crd_create(size)], 2)
        return 1 / gate.costs["crd"].rate, gate.memory_mib()


def of_manifests(stage: Stage, count: int) -> Spent:
    done = run_check(stage, count)
    return done.cpu_seconds, done.peak_mib


def of_projects(stage: Stage, count: int) -> Spent:
    with contestants.projectgate(stage, make_fleet(stage.scratch, count)) as gate:
        return usage.cpu_seconds(gate.process.pid), gate.memory_mib()


def measure_growth(stage: Stage) -> list[Section]:
    rows, ratios = [["", "CPU time", "Memory"]], []
    for label, cost, size in [("A review of a CRD of 100 KiB, then 1,000 KiB", of_object, 100 << 10),
                              ("`check` on 1,000 manifests, then 10,000", of_manifests, 1000),
                              ("Starting with 50 projects, then 500", of_projects, 50)]:
        (time, memory), (more_time, more_memory) = cost(stage, size), cost(stage, 10 * size)
        rows.append([label, f"{1000 * time:,.1f} → {1000 * more_time:,.1f} ms", f"{memory:.0f} → {more_memory:.0f} MiB"])
        ratios.append((more_time / time, more_memory / memory))
    return [Section("Ten times the input", rows, [
        Target(f"{cost} for ten times the input, at worst", max(each), at_most=12)
        for cost, each in zip(["CPU time", "Memory"], zip(*ratios))])]
