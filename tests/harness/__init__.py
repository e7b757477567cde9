"""Real servers on loopback for the tests. tests/conftest.py turns them into fixtures."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
