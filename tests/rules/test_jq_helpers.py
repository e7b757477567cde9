import fnmatch
import json
import random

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


def test_image_has_dockers_defaults(evaluate):
    expected = {
        "nginx": ["docker.io", "library/nginx", "latest", None],
        "nginx:1.2": ["docker.io", "library/nginx", "1.2", None],
        "acme/web": ["docker.io", "acme/web", "latest", None],
        "docker.io/nginx": ["docker.io", "library/nginx", "latest", None],
        "index.docker.io/acme/web": ["docker.io", "acme/web", "latest", None],
        "ghcr.io": ["docker.io", "library/ghcr.io", "latest", None],
        "localhost/web": ["localhost", "web", "latest", None],
        "Mirror/web": ["mirror", "web", "latest", None],
        "reg:5000/web": ["reg:5000", "web", "latest", None],
        "[::1]:5000/web:1": ["[::1]:5000", "web", "1", None],
        "ghcr.io/a/b/c@sha256:0a": ["ghcr.io", "a/b/c", None, "sha256:0a"],
        "reg:5000/web:1@sha256:0a": ["reg:5000", "web", "1", "sha256:0a"],
    }
    assert evaluate("image | .registry, .repository, .tag, .digest", list(expected)) == list(expected.values())


@pytest.mark.parametrize("expression, values, cause", [
    ("image", ["", "web:", "web@", ":1", "a@b@c", "a:1:2", "ghcr.io/", "/web", "a//b", "a.io/b:1/c", "a.io/../b"],
     "is not an image reference"),
    ("quantity", ["", ".", "1K", "1gi", "1 Gi", "Gi", "1.2.3", "1e", "1e1.5", "--1", "1Mi1", "٣"], "is not a quantity"),
    ("quantity", [True, [], {}], "expected a string"),
    ("image, quantity", [None], "the value is missing"),
    ('glob("*")', [None], "the value is missing"),
    ('in_domain("a.io")', [None], "the value is missing"),
    ('. as $p | "a" | glob($p)', ["[a", "{a,b", "a\\"], "is malformed"),
    ('. as $d | "a" | in_domain($d)', ["", ".a.io", "*.a.io"], "is not a domain"),
    ("containers", [ref("v1", "Service"), ref("batch.volcano.sh/v1alpha1", "Job")], "is not a known workload"),
    ("images", [None, "Pod", {"containers": []}], "needs the whole object"),
    ("hosts", [ref("v1", "Service")], "is not an Ingress"),
    ('changed("spec.replicas")', [{}], "Invalid path expression"),
])
def test_a_helper_fails_loudly_on_what_it_cannot_judge(evaluate, expression, values, cause):
    for value, result in zip(values, evaluate(expression, values), strict=True):
        assert isinstance(result, str) and cause in result, (value, result)


def test_quantity_is_the_same_number_however_it_is_spelt(evaluate):
    expected = {"700m": 0.7, "0.7": 0.7, "7e-1": 0.7, ".7": 0.7, "+700000u": 0.7, "1.5Gi": 1610612736, "1E": 1e18,
                "1E3": 1000, "5.": 5, "007": 7, "-1Ki": -1024, "0.1n": 1e-9, "1e-999": 1e-9, "0.0000000001Ki": 1.03e-7,
                "9Ei": 2.0**63, 0.25: 0.25}
    assert [float(value) for value, in evaluate("quantity", list(expected))] == list(expected.values())


def test_quantity_sum_has_no_rounding_error(evaluate):
    lists = [["100m", "200m"], [], ["1Ti", "1"], ["1.1", "-200m"], ["100m"] * 30]
    assert evaluate("quantity_sum(.[])", lists) == [[0.3], [0], [2**40 + 1], [0.9], [3]]


def test_glob_agrees_with_fnmatch_on_generated_patterns(evaluate):
    chance = random.Random(1)
    pieces = ["a", "b", ".", "/", "é", "+", "*", "*", "*", "?", "[ab]", "[!a]"]
    pairs = [["".join(chance.choices("aab./é+\n", k=chance.randrange(5))),
              "".join(chance.choices(pieces, k=chance.randrange(5)))] for _ in range(600)]
    expected = [[fnmatch.fnmatchcase(text, pattern)] for text, pattern in pairs]
    assert expected.count([True]) > 50
    assert evaluate(".[1] as $p | .[0] | glob($p)", pairs) == expected


def test_glob_takes_alternatives_escapes_and_lists(evaluate):
    results = evaluate(r'glob("{a,b*}.io"), glob("\\*"), glob(["x", "a.*"]), glob([])', ["a.io", "bc.io", "*"])
    assert results == [[True, False, True, False], [True, False, False, False], [False, True, False, False]]


def test_in_domain_stops_at_a_dot(evaluate):
    hosts = {"a.io": True, "x.y.A.IO.": True, "*.a.io": True, "xa.io": False, "a.io.b.io": False, "*": False, "": False}
    assert evaluate('in_domain("a.io")', list(hosts)) == [[inside] for inside in hosts.values()]


def test_containers_and_images_leave_nothing_out(evaluate):
    spec = {"containers": [{"name": "a", "image": "1"}], "initContainers": [{"name": "b", "image": "2"}],
            "ephemeralContainers": [{"name": "c", "image": "3"}], "volumes": [{"image": {"reference": "4"}}, {}]}
    assert evaluate("containers.name, images", [ref("v1", "Pod", spec=spec)]) == [list("abc1234")]
