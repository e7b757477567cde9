"""python3 -m bench [PART...]: with no part named, runs them all and rewrites the figures in docs/reference/performance.md."""

import sys
import tempfile
import time
from pathlib import Path

from bench import apiserver, applications, edits, growth, lookups, offline, plans, previews, report, reviews, scale
from bench.contestants import Stage
from harness import ROOT
from harness.certificate import make_certificate
from harness.programs import require_programs

PARTS = {"reviews": reviews.measure_reviews, "scale": scale.measure_scale, "growth": growth.measure_growth,
         "applications": applications.measure_applications, "edits": edits.measure_edits,
         "plans": plans.measure_plans, "check": offline.measure_check, "apiserver": apiserver.measure_apiserver,
         "lookups": lookups.measure_lookups, "previews": previews.measure_previews}


def main(chosen: list[str]) -> None:
    if not set(chosen) <= set(PARTS):
        sys.exit(f"The parts are: {' '.join(PARTS)}")
    if not chosen or set(chosen) - {"applications", "edits", "lookups", "previews"}:
        require_programs("opa", "conftest", "kyverno")
    sections = []
    with tempfile.TemporaryDirectory() as scratch:
        stage = Stage(Path(scratch), make_certificate(Path(scratch)))
        for part in chosen or PARTS:
            start = time.monotonic()
            sections += PARTS[part](stage)
            print(f"Measured {part} in {time.monotonic() - start:.0f} s.", file=sys.stderr)
    print(report.markdown(sections))
    if not chosen:
        report.write_page(ROOT / "docs/reference/performance.md", sections)


if __name__ == "__main__":
    main(sys.argv[1:])
