import time
from typing import Callable, TypeVar

T = TypeVar("T")


def eventually(probe: Callable[[], T], what: str = "", timeout: float = 60, interval: float = 0.05) -> T:
    """Polls until `probe` returns something true, and returns that. A failed assert or connection means "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            last = probe()
            if last:
                return last
        except (AssertionError, OSError) as error:
            last = error
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what or probe}; last saw: {last!r}")
        time.sleep(interval)
