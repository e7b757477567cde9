"""python3 -m bench.soak [REVIEWS]: a million reviews, with plans and lookups, while the faults of faults.py keep happening."""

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
from bench.soak_mix import Syncs, add_lookups
from harness.binary import Webhook
from harness.certificate import make_certificate
from harness.stub_argocd_server import StubArgoCDServer

BATCHES = 20
ALLOWED_GROWTH = 1.15
# Memory settles after so many of each fault, however many reviews come meanwhile.
WARM_UP_FAULTS = 15


def keep_doing(faults: list[Callable[[], None]], pause: float, stop: threading.Event, done: Counter[str]) -> None:
    try:
        while not stop.wait(pause):
            for fault in faults:
                fault()
                done[fault.__name__] += 1
    finally:
        stop.set()


def is_lost_worker(surprise: dict) -> bool:
    """The one harm that a fault may do: a denial that says that a worker was ended."""
    return surprise["status"] == 200 and '"allowed":false' in surprise["text"] and "worker" in surprise["text"]


def send_batch(webhook: Webhook, samples: list[Sample], reviews: int) -> int:
    """Returns the denials for lost workers."""
    outcome = try_load(Plan(webhook.port, "/validate", cases_of(samples), 600_000, count=reviews))
    if wrong := [surprise for surprise in outcome.surprises if not is_lost_worker(surprise)]:
        raise SystemExit(f"Wrong answers: {wrong[:3]}. The slowest took {outcome.slowest:.0f} ms.")
    print(f"{outcome.count:>7,} reviews  p99 {outcome.p99:5.1f} ms  {usage.memory_mib(webhook.pid):4.0f} MiB  "
          f"{usage.descriptors(webhook.pid):3} descriptors", flush=True)
    return sum(surprise["times"] for surprise in outcome.surprises)


def require_flat(name: str, values: list[float]) -> None:
    quarter = len(values) // 4
    early, late = median(values[:quarter]), median(values[-quarter:])
    print(f"{name}: {early:.0f} in the first quarter, {late:.0f} in the last")
    if late > early * ALLOWED_GROWTH:
        raise SystemExit(f"The use of {name} grows.")


def soak(stage: Stage, reviews: int) -> None:
    fleet = make_fleet(stage.scratch, 10, distinct_rules=True)
    inventory, token = stage.scratch / "inventory.json", stage.scratch / "token"
    token.write_text("token\n")
    samples = [*verdict_samples(), *[deployment_update(project) for project in fleet.projects] * 10,
               *add_lookups(fleet, inventory)]
    argocd_certificate = make_certificate(stage.scratch, "argocd")
    stop, lost = threading.Event(), 0
    held: dict[str, list[float]] = {"memory": [], "descriptors": []}
    with StubArgoCDServer(argocd_certificate) as argocd, Webhook(
            ["-p", fleet.folder, "--inventory", inventory, *stage.certificate.flags, "--argocd-server", argocd.url,
             "--argocd-token-file", token, "--argocd-ca", argocd_certificate.cert],
            stage.scratch / "serve.log") as webhook, ThreadPoolExecutor(5) as background:
        webhook.wait_ready()
        faults, syncs = Faults(stage, fleet, webhook), Syncs(webhook, argocd)
        schedule = [([faults.kill_a_worker], 0.5), ([faults.stall_or_hang_up], 0.1), ([faults.change_the_certificate], 2),
                    ([faults.change_policies, faults.break_a_policy_file], 1), ([syncs.start_two_syncs], 0.2)]
        done = Counter({each.__name__: 0 for some, _ in schedule for each in some})
        running = [background.submit(keep_doing, some, pause, stop, done) for some, pause in schedule]
        try:
            while min(done.values()) < WARM_UP_FAULTS and not stop.is_set():
                lost += send_batch(webhook, samples, 10_000)
            print("warmed up")
            while len(held["memory"]) < BATCHES and not stop.is_set():
                lost += send_batch(webhook, samples, reviews // BATCHES)
                held["memory"].append(usage.memory_mib(webhook.pid))
                held["descriptors"].append(usage.descriptors(webhook.pid))
        finally:
            stop.set()
        for each in running:
            each.result()
    lost += syncs.lost
    print("meanwhile:", ", ".join(f"{name.replace('_', ' ')} {times}" for name, times in done.items()))
    print(f"wrong verdicts: 0; denials for a killed worker: {lost}")
    if lost > done["kill_a_worker"]:
        raise SystemExit("A killed worker cost more than one request.")
    for name, values in held.items():
        require_flat(name, values)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        soak(Stage(Path(scratch), make_certificate(Path(scratch))), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
