from functools import partial

import pytest

pytest.register_assert_rewrite("commands", "probes")

import probes  # noqa: E402


@pytest.fixture
def ask(projectgate, tmp_path):
    """ask(command, documents, *flags) returns the Answer of that command to the probes' write."""
    return partial(probes.ask, tmp_path)
