from functools import partial

import pytest

pytest.register_assert_rewrite("previews")

from harness.programs import require_programs  # noqa: E402
from previews import FILES, FileServer, run_diff  # noqa: E402


@pytest.fixture
def diff(projectgate, tmp_path):
    """diff(live, proposed, *flags) returns a Preview."""
    require_programs("helm", "kustomize")
    return partial(run_diff, tmp_path)


@pytest.fixture
def manifests(repository):
    repository.commit(FILES)
    return repository


@pytest.fixture
def file_server(tmp_path_factory):
    with FileServer(tmp_path_factory.mktemp("served")) as server:
        yield server
