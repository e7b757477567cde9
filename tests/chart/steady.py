"""Checks that go on in the background while a test changes things."""

import threading
from contextlib import contextmanager

from tenant import verdict

from harness.waiting import eventually


@contextmanager
def repeatedly(check):
    """Runs `check` over and over: before, during and after the block. Any failure of it fails the test."""
    done, rounds, failures = threading.Event(), [], []

    def repeat():
        while not done.wait(0.05):
            try:
                check()
            except (AssertionError, OSError) as error:
                failures.append(error)
            rounds.append(None)

    def more_rounds():
        wanted = len(rounds) + 3
        eventually(lambda: len(rounds) >= wanted, "more rounds")

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        more_rounds()
        yield
        more_rounds()
    finally:
        done.set()
        thread.join()
    print(f"{check.__name__}: {len(rounds)} rounds, {len(failures)} failed")
    assert failures == []


def steady_writes(cluster):
    def right_verdicts():
        assert (verdict(cluster, "green"), verdict(cluster, "red")) == ("allowed", "denied")
    return repeatedly(right_verdicts)
