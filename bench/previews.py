"""`diff --repo` on a one-file change among many Applications, beside `diff --app` on the one that it touches."""

import json
import time
from statistics import median

from bench.contestants import Stage
from bench.report import Section, Target
from harness.argocd import app_project
from harness.binary import run_projectgate
from harness.git import Repository
from harness.programs import require_programs
from previews import app, edited, write
from previews.fleets import application_set, few_replicas, git_generator, propose, web_chart

APPLICATIONS = 200
ROUNDS = 7


def seconds_of(arguments: list, skipped: int) -> float:
    start = time.monotonic()
    result = run_projectgate("diff", "-o", "json", *arguments)
    seconds = time.monotonic() - start
    report = json.loads(result.stdout or "{}")
    if (result.returncode, report.get("allowed"), report.get("skipped", 0)) != (1, False, skipped):
        raise SystemExit(f"The preview did not deny the one change: {result.stdout}{result.stderr}")
    return seconds


def measure_previews(stage: Stage) -> list[Section]:
    require_programs("helm")
    folder = stage.scratch / "previews"
    repository = Repository(folder / "repository")
    url, names = repository.url, [f"web-{index}" for index in range(APPLICATIONS)]
    repository.commit({path: text for name in names for path, text in web_chart(f"apps/{name}").items()})
    propose(repository, {"apps/web-0/values.yaml": "replicas: 9\n"})
    live = [app(url, f"apps/{name}", name) for name in names]
    fleet = application_set("fleet", url, git_generator(url, "directories", "apps/*"))

    common = ["-p", write(folder / "policy.yaml", app_project("team"), few_replicas()), "--cache-dir", folder / "cache"]
    whole = [*common, "--repo", url, "--revision", "pr", "--live"]
    runs = [([*common, "--app", write(folder / "proposed.yaml", edited(live[0], targetRevision="pr")),
              "--live", write(folder / "one.yaml", live[0])], 0),
            ([*whole, write(folder / "all.yaml", *live)], APPLICATIONS - 1),
            ([*whole, write(folder / "set.yaml", fleet)], APPLICATIONS - 1)]
    # The first round fills the cache of clones.
    rounds = [[seconds_of(*run) for run in runs] for _ in range(ROUNDS + 1)][1:]
    one, listed, generated = (median(column) for column in zip(*rounds))
    return [Section(
        "Previewing a one-file change",
        [["", "one Application", f"a repository of {APPLICATIONS}", f"an ApplicationSet of {APPLICATIONS}"],
         ["Time", *(f"{1000 * seconds:.0f} ms" for seconds in (one, listed, generated))]],
        [Target(f"Preview of a repository of {APPLICATIONS} Applications, to that of one", listed / one, at_most=3),
         Target(f"Preview of an ApplicationSet of {APPLICATIONS}, to that of one Application", generated / one, at_most=3)])]
