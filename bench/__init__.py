"""`make bench` and `make soak`. docs/reference/performance.md has the method. Servers are started by tests/harness/."""

from pathlib import Path

WORKLOAD = Path(__file__).parent / "workload"
