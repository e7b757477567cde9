"""`check` beside conftest."""

import itertools
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from bench import WORKLOAD, usage
from bench.contestants import Stage
from bench.fleet import make_fleet
from bench.objects import BREAKS, deployment
from bench.report import Section, Target
from harness.binary import BINARY

PER_FILE = 100
# Without an old object, the last rule cannot be broken.
BROKEN_RULES = [rule for rule in BREAKS if rule != "same-account"]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: Any


def write_manifests(stage: Stage, count: int) -> Path:
    """In each file, one manifest breaks each of BROKEN_RULES."""
    folder = stage.scratch / f"manifests-{count}"
    folder.mkdir(exist_ok=True)
    rules = BROKEN_RULES + [""] * (PER_FILE - len(BROKEN_RULES))
    text = yaml.safe_dump_all(deployment("team-0", rule, f"web-FILE-{index}") for index, rule in enumerate(rules))
    for number in range(count // PER_FILE):
        (folder / f"{number}.yaml").write_text(text.replace("FILE", str(number)))
    return folder


def measured(stage: Stage, *command: Any) -> Run:
    output, start, peak = stage.scratch / "output.json", time.monotonic(), 0.0
    with output.open("w") as sink, subprocess.Popen(command, stdout=sink) as child:
        # Reading a process's memory takes CPU from it, so that is done at every fifth look.
        looks = itertools.count()
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            if next(looks) % 5 == 0:
                peak = max(peak, usage.memory_mib(child.pid))
            time.sleep(0.02)
    return Run(time.monotonic() - start, ended[2].ru_utime + ended[2].ru_stime, peak, json.loads(output.read_text()))


def require_findings(contestant: str, found: list[str], count: int) -> None:
    if sorted(found) != sorted(BROKEN_RULES * (count // PER_FILE)):
        raise SystemExit(f"{contestant} disagrees: it has {len(found)} findings, of {sorted(set(found))}")


def run_check(stage: Stage, count: int) -> Run:
    policies = make_fleet(stage.scratch, 1).folder
    done = measured(stage, BINARY, "check", "-p", policies, "-o", "json", write_manifests(stage, count))
    require_findings("check", [each["rule"] for result in done.output["results"] for each in result["findings"]], count)
    return done


def run_conftest(stage: Stage, count: int) -> Run:
    done = measured(stage, "conftest", "test", "-p", WORKLOAD / "rules.rego", "-p", WORKLOAD / "conftest.rego",
                    "--data", make_fleet(stage.scratch, 1).data, "-o", "json", write_manifests(stage, count))
    require_findings("conftest", [each["msg"] for result in done.output for each in result.get("failures", [])], count)
    return done


def measure_check(stage: Stage) -> list[Section]:
    runs = [run_check(stage, 10_000), run_conftest(stage, 10_000)]
    return [Section("10,000 manifests in 100 files", [
        ["", "projectgate check", "conftest"],
        ["Time", *(f"{each.seconds:.1f} s" for each in runs)],
        ["CPU time", *(f"{each.cpu_seconds:.1f} s" for each in runs)],
        ["Peak memory", *(f"{each.peak_mib:.0f} MiB" for each in runs)],
    ], [Target("Speed of `check` on 10,000 manifests, to conftest's", runs[1].seconds / runs[0].seconds, at_least=5)])]
