"""`check` beside conftest and Kyverno's CLI."""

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


def as_one_file(folder: Path) -> Path:
    joined = folder.with_suffix(".yaml")
    joined.write_text("---\n".join(path.read_text() for path in folder.iterdir()))
    return joined


def run_check(stage: Stage, count: int, in_one_file: bool = False) -> Run:
    manifests = write_manifests(stage, count)
    policies = make_fleet(stage.scratch, 1).folder
    done = measured(stage, BINARY, "check", "-p", policies, "-o", "json", as_one_file(manifests) if in_one_file else manifests)
    require_findings("check", [each["rule"] for result in done.output["results"] for each in result["findings"]], count)
    return done


def run_conftest(stage: Stage, count: int) -> Run:
    done = measured(stage, "conftest", "test", "-p", WORKLOAD / "rules.rego", "-p", WORKLOAD / "conftest.rego",
                    "--data", make_fleet(stage.scratch, 1).data, "-o", "json", write_manifests(stage, count))
    require_findings("conftest", [each["msg"] for result in done.output for each in result.get("failures", [])], count)
    return done


def run_kyverno(stage: Stage, count: int) -> Run:
    """With the CEL rules of admission-policy.yaml, as a ValidatingPolicy."""
    text = (WORKLOAD / "admission-policy.yaml").read_text().replace("request.namespace", "object.metadata.namespace")
    policy = yaml.safe_load(text) | {"apiVersion": "policies.kyverno.io/v1", "kind": "ValidatingPolicy"}
    policy["spec"]["validations"] = [each for each in policy["spec"]["validations"] if each["message"] in BROKEN_RULES]
    (stage.scratch / "kyverno.yaml").write_text(yaml.safe_dump(policy))
    done = measured(stage, "kyverno", "apply", stage.scratch / "kyverno.yaml", "--resource", write_manifests(stage, count),
                    "--policy-report", "--output-format", "json")
    require_findings("Kyverno", [each["message"] for each in done.output["results"] if each["result"] != "pass"], count)
    return done


def rows_of(runs: dict[str, Run]) -> list[list[str]]:
    return [["", *runs],
            ["Time", *(f"{each.seconds:.1f} s" for each in runs.values())],
            ["CPU time", *(f"{each.cpu_seconds:.1f} s" for each in runs.values())],
            ["Peak memory", *(f"{each.peak_mib:.0f} MiB" for each in runs.values())]]


def measure_check(stage: Stage) -> list[Section]:
    ours, one_file, conftest = run_check(stage, 10_000), run_check(stage, 10_000, True), run_conftest(stage, 10_000)
    ours_on_fewer, kyverno = run_check(stage, 1000), run_kyverno(stage, 1000)
    return [
        Section("10,000 manifests in 100 files",
                rows_of({"projectgate check": ours, "projectgate check, all in one file": one_file, "conftest": conftest}), [
            Target("Speed of `check` on 10,000 manifests, to conftest's", conftest.seconds / ours.seconds, at_least=8),
            Target("Time of `check` on them in one file, to that in 100", one_file.seconds / ours.seconds, at_most=1.25),
            Target("MiB that `check` takes for them, at most", max(ours.peak_mib, one_file.peak_mib), at_most=100)]),
        Section("1,000 manifests in 10 files", rows_of({"projectgate check": ours_on_fewer, "kyverno apply": kyverno}), [
            Target("Speed of `check` on 1,000 manifests, to Kyverno's CLI", kyverno.seconds / ours_on_fewer.seconds,
                   at_least=8)])]
