"""What it costs `serve` to load a cluster's Applications, with 100 resources each."""

from statistics import median
from typing import Callable

from bench import usage
from bench.contestants import Contestant, Stage
from bench.fleet import RESOURCES, synced_application
from bench.objects import compact, review, stored
from bench.report import Section, Target
from bench.stub_api_server import StubApiServer, watching_stub
from harness.api import ref
from harness.argocd import app_project
from harness.network import fetch
from harness.tenants import tracked

FEW, MANY = 5000, 50_000
PROJECTS = 500
RESOURCES_EACH = 100
ROUNDS = 3


def application_maker() -> Callable[[int], str]:
    """By filling in a text: building 5,000,000 resources in Python would take minutes."""
    app = synced_application("@project", 1)
    app["metadata"]["name"] = "@app"
    resources = [{"group": group, "version": "v1", "kind": kind, "namespace": "@project", "name": f"@app-{number}",
                  "status": "Synced", "health": {"status": "Healthy"}}
                 for number in range(RESOURCES_EACH // len(RESOURCES)) for group, kind in RESOURCES]
    status = {"status": app.pop("status") | {"resources": resources}}
    text = compact(stored(app, {}) | status)
    return lambda index: text.replace("@project", f"team-{index % PROJECTS}").replace("@app", f"app-{index}")


def require_loaded(gate: Contestant, index: int) -> None:
    """The Application may write what it tracks, and the next one, of another project, may not take that over."""
    project, app = f"team-{index % PROJECTS}", f"app-{index}"
    own = tracked(ref("v1", "ConfigMap", f"{app}-7", project), app)
    answers = [fetch(gate.url, body=review(new | {"data": {"a": "b"}}, own)).json["response"]
               for new in (own, tracked(own, f"app-{index + 1}"))]
    if [answer["allowed"] for answer in answers] != [True, False]:
        raise SystemExit(f"Unexpected answers on {app}: {answers}")


def load(stage: Stage, count: int) -> dict[str, float]:
    projects = (app_project(f"team-{index}", destinations=[{"server": "*", "namespace": f"team-{index}"}])
                for index in range(PROJECTS))
    with StubApiServer(stage.certificate, projects) as api:
        api.generate("applications", count, application_maker())
        with watching_stub(stage, api) as gate:
            figures = {"time": gate.seconds_to_start, "CPU": usage.cpu_seconds(gate.process.pid),
                       "memory": gate.memory_mib(), "peak": usage.peak_mib(gate.process.pid)}
            require_loaded(gate, count - 2)
            return figures


def measure_applications(stage: Stage) -> list[Section]:
    rounds = [(load(stage, FEW), load(stage, MANY)) for _ in range(ROUNDS)]
    few, many = ({key: median(each[key] for each in side) for key in side[0]} for side in zip(*rounds))
    rows = [[f"Applications of {len(application_maker()(MANY)) / 1024:.0f} KiB", f"{FEW:,}", f"{MANY:,}"],
            *([label, form.format(few[key]), form.format(many[key])] for label, key, form in [
                ("From the start until ready", "time", "{:.1f} s"), ("CPU time until then", "CPU", "{:.2f} s"),
                ("Peak memory", "peak", "{:.0f} MiB"), ("Memory once ready", "memory", "{:.0f} MiB")])]
    return [Section(f"Loading Applications with {RESOURCES_EACH} resources each", rows, [
        Target(f"CPU time to load {MANY:,} Applications, to that for {FEW:,}", many["CPU"] / few["CPU"], at_most=12),
        Target(f"Peak MiB with {MANY:,} Applications", many["peak"], at_most=400)])]
