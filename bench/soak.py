"""python3 -m bench.soak [REVIEWS]: a million reviews while the faults of faults.py keep happening."""

import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Callable

from bench import usage
from bench.contestants import Stage
from bench.faults import Faults
from bench.fleet import make_fleet
from bench.load import Plan, cases_of, try_load
from bench.objects import Sample, deployment_update, verdict_samples
from harness.binary import Webhook
from harness.certificate import make_certificate

BATCHES = 20
ALLOWED_GROWTH = 1.15


def keep_doing(faults: list[Callable[[], None]], pause: float, stop: threading.Event) -> Counter[str]:
    done: Counter[str] = Counter()
    while not stop.wait(pause):
        for fault in faults:
            fault()
            done[fault.__name__] += 1
    return done


def is_lost_worker(surprise: dict) -> bool:
    """The one harm that a fault may do: a denial that says that a worker was ended."""
    return surprise["status"] == 200 and '"allowed":false' in surprise["text"] and "worker" in surprise["text"]


def send_batches(webhook: Webhook, samples: list[Sample], reviews: int) -> tuple[int, dict[str, list[float]]]:
    """Returns the denials for lost workers, and what the webhook held after each batch."""
    sent, lost, held = 0, 0, {"memory": [], "descriptors": []}
    for _ in range(BATCHES):
        outcome = try_load(Plan(webhook.port, "/validate", cases_of(samples), 600_000, count=reviews // BATCHES))
        if wrong := [surprise for surprise in outcome.surprises if not is_lost_worker(surprise)]:
            raise SystemExit(f"Wrong answers: {wrong[:3]}. The slowest took {outcome.slowest:.0f} ms.")
        sent += outcome.count
        lost += sum(surprise["times"] for surprise in outcome.surprises)
        held["memory"].append(usage.memory_mib(webhook.pid))
        held["descriptors"].append(usage.descriptors(webhook.pid))
        print(f"{sent:>9,} reviews  p99 {outcome.p99:5.1f} ms  {held['memory'][-1]:4.0f} MiB  "
              f"{held['descriptors'][-1]:3} descriptors", flush=True)
    return lost, held


def require_flat(name: str, values: list[float]) -> None:
    """The first quarter is left out, as the time to warm up."""
    quarter = len(values) // 4
    early, late = median(values[quarter:2 * quarter]), median(values[-quarter:])
    print(f"{name}: {early:.0f} in the second quarter, {late:.0f} in the last")
    if late > early * ALLOWED_GROWTH:
        raise SystemExit(f"The use of {name} grows.")


def soak(stage: Stage, reviews: int) -> None:
    fleet = make_fleet(stage.scratch, 10)
    samples = verdict_samples() + [deployment_update(project) for project in fleet.projects] * 10
    stop = threading.Event()
    with Webhook(["-p", fleet.folder, *stage.certificate.flags], stage.scratch / "serve.log") as webhook, \
            ThreadPoolExecutor(4) as background:
        webhook.wait_ready()
        faults = Faults(stage, fleet, webhook)
        running = [background.submit(keep_doing, some, pause, stop) for some, pause in [
            ([faults.kill_a_worker], 0.5), ([faults.stall_or_hang_up], 0.1), ([faults.change_the_certificate], 2),
            ([faults.change_policies, faults.break_a_policy_file], 1)]]
        try:
            lost, held = send_batches(webhook, samples, reviews)
        finally:
            stop.set()
        done = sum((each.result() for each in running), Counter())
    print("faults:", ", ".join(f"{name.replace('_', ' ')} {times}" for name, times in done.items()))
    print(f"wrong verdicts: 0; denials for a killed worker: {lost}")
    if lost > done["kill_a_worker"]:
        raise SystemExit("A killed worker cost more than one request.")
    for name, values in held.items():
        require_flat(name, values)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        soak(Stage(Path(scratch), make_certificate(Path(scratch))), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
