import json

import pytest

CONFIG_MAP = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}'


@pytest.mark.parametrize("expression, expected", [
    ("all(1, 2, 9; select(. > 1) | . > 5)", False),
    ("[1, 2] | all(select(. > 1) | . > 5)", False),
    ("all(1, 6; select(. > 1) | . > 5)", True),
    ("all(1; false, true)", False),
    ("all(empty; false)", True),
    ("all(null, false; true)", True),
    ('all(1, error("unreached"); false)', False),
    ("all(try (1, 2), 3; . > 1)", False),
    ("any(1; true, true)", True),
    ("any(null; true)", True),
    ("any(empty; true)", False),
    ("[[1], [2, 3]] | any(all(. > 1))", True),
    ("[true, false] | [all, any]", [False, True]),
])
def test_all_and_any_see_every_item(projectgate, expression, expected):
    assert json.loads(projectgate("eval", expression, "-", stdin=CONFIG_MAP).stdout) == expected
