import fnmatch
import random

import pytest

from harness.api import ref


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
    ("duration", ["", "90", "1d", "1h ", "1h\n", "1H", "h", ".s", "1h-1m", "1e3s", "1" * 200 + "x"], "is not a duration"),
    ("duration", ["2562048h", "-9" + "0" * 400 + "s"], "292 years"),
    ("duration, semver", [90, 1.1], "expected a string"),
    ("semver", ["", "latest", "v", "V1", "1.", "1.2.3.4", "1.02.3", "1.2.3-", "1.2.3-01", "1.2.3-a..b", "1.2.3+", "1.2.3\n",
                "1.2.3_1", "1.x", "1.2.3-é"], "is not a version"),
    ('in_cidr("::/0")', ["", "/", "/8", "None", "10.0.0.1/", "10.0.0.0/255.0.0.0", "fe80::1%eth0", "[::1]", " 10.0.0.1"],
     "is not an IP address"),
    ('in_cidr("10.0.0.0/8")', ["010.0.0.1", "10.0.0.01", "10.0.0.0/08"], "remove the leading zeros"),
    ('overlaps_cidr("10.0.0.0/8")', ["::ffff:10.0.0.1", "::FFFF:a00:1", "0:0:0:0:0:ffff:0:0/96"], "IPv4-mapped"),
    ('. as $r | "10.0.0.1" | in_cidr("10.0.0.0/8", $r)', ["10.0.0.0/33", ["10/8"]], "is not an IP address"),
    *((helper, [None], "the value is missing") for helper in ["duration", "semver", 'in_cidr("::/0")']),
    ("selected_by({})", [ref("v1", "Pod", "web"), "app=web", {"tier": 1}], "must be a mapping of strings"),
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


def test_cidr_helpers_take_lists_and_several_ranges(evaluate):
    results = evaluate('in_cidr(["10.0.0.0/9", "10.128.0.0/9"]), overlaps_cidr("fd00::/8", "10.1.0.0/16"), in_cidr([])',
                       ["10.200.0.1", "10.0.0.0/8", "fd12::1"])
    assert results == [[True, False, False], [False, True, False], [False, True, False]]


def test_a_null_selector_selects_nothing_and_an_empty_one_everything(evaluate):
    expression = 'selected_by(null), selected_by({}), selected_by(empty), selected_by([null, {matchLabels: {app: ""}}])'
    assert evaluate(expression, [None, {"app": None}]) == [[False, True, False, False], [False, True, False, True]]


def test_a_malformed_selector_is_an_error_even_where_another_part_decides(evaluate):
    def with_expression(**fields):
        return {"matchLabels": {"app": "other"}, "matchExpressions": [{"key": "app", **fields}]}

    causes = [({"app": "web"}, "{matchLabels: .spec.selector}"), ("app=web", "a selector has only"),
              ({"matchExpressions": {}}, "a selector has only"), ({"matchLabels": {"app": 1}}, "mapping of strings"),
              (with_expression(operator="in", values=["web"]), "is not an operator"),
              (with_expression(operator="NotIn"), "needs values"),
              (with_expression(operator="Exists", values=["web"]), "takes no values"),
              (with_expression(operator="In", values="web"), "is not an expression"),
              (with_expression(operator="Exists", value="web"), "is not an expression")]
    results = evaluate('. as $selector | {app: "web"} | selected_by({}, $selector)', [selector for selector, _ in causes])
    for (selector, cause), result in zip(causes, results, strict=True):
        assert cause in result, selector
