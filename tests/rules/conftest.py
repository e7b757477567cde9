import json

import pytest

from harness.api import ref


@pytest.fixture
def evaluate(projectgate):
    """evaluate(expression, values) gives, for each value, the list of results or the text of the error."""
    def run(expression, values):
        holders = json.dumps([ref("v1", "ConfigMap", "holder", "default", value=value) for value in values])
        result = projectgate("eval", f".value | try [{expression}] catch .", "-", stdin=holders, check=True)
        return [json.loads(line) for line in result.stdout.splitlines()]
    return run
