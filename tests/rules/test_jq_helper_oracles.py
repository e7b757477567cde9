"""Compares helpers with other implementations on generated input: Python's ipaddress, and Go's libraries in helm."""

import ipaddress
import itertools
import json
import random

import pytest
import yaml

from harness.programs import require_programs, run


@pytest.fixture
def helm_evaluates(tmp_path):
    """helm_evaluates(action, values) gives what a template action prints for each value."""
    def render(action, values):
        require_programs("helm")
        (tmp_path / "templates").mkdir()
        (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: oracle, version: 1.0.0}")
        (tmp_path / "values.yaml").write_text(json.dumps({"inputs": values}))
        (tmp_path / "templates/results.yaml").write_text("results:{{ range .Values.inputs }}\n- " + action + "{{ end }}")
        return yaml.safe_load(run("helm", "template", tmp_path).stdout)["results"]
    return render


def mistyped(chance, text, characters):
    """Adds, drops or replaces one character, or leaves the text as it is."""
    at = chance.randrange(len(text))
    return text[:at] + chance.choice(["", chance.choice(characters)]) + text[at + chance.randrange(2):]


def answers(results):
    """None stands for an error."""
    return [None if isinstance(result, str) else result for result in results]


def test_duration_agrees_with_go(evaluate, helm_evaluates):
    chance = random.Random(2)

    def part():
        fraction = chance.choice(["", "", ".", ".5", ".001", f".{chance.randrange(10**12)}"])
        unit = chance.choice(["ns", "us", "\u00b5s", "\u03bcs", "ms", "s", "m", "h"])
        return chance.choice(["", "0", "07", str(chance.randrange(90))]) + fraction + unit

    texts = [chance.choice(["", "", "-", "+"]) + "".join(part() for _ in range(chance.randint(1, 3))) for _ in range(400)]
    texts += [mistyped(chance, text, ".-dms ") for text in texts[:200]] + ["0", "-0", "00", "87600h", "2562047h", "2562048h"]
    # dateModify leaves the date alone if it cannot parse the duration. With 1h after it, only a bad one does that.
    action = ('{{ $start := toDate "2006" "2000" }}[{{ ((dateModify . $start).Sub $start).Nanoseconds }}, '
              '{{ (dateModify (print . "1h") $start).Equal $start }}]')
    expected = [None if nanoseconds == 0 and (is_bad or not text.endswith(("s", "m", "h"))) and text not in ("0", "-0")
                else [nanoseconds / 10**9] for text, (nanoseconds, is_bad) in zip(texts, helm_evaluates(action, texts))]
    assert 100 < expected.count(None) < 350
    assert list(zip(texts, answers(evaluate("duration", texts)))) == list(zip(texts, expected))


def test_semver_orders_as_helm_does(evaluate, helm_evaluates):
    chance = random.Random(3)

    def release():
        return ".".join(chance.choices(["0", "2", "10"], k=chance.randint(1, 3)))

    def version(numbers):
        parts = chance.choices(["0", "2", "10", "rc", "rc1", "RC", "alpha", "1a", "0a", "a-b", "1e3"], k=chance.randrange(4))
        return chance.choice(["", "v"]) + numbers + "-" * bool(parts) + ".".join(parts) + chance.choice(["", "+01.a-b"])

    pairs = [[version(numbers), version(chance.choice([numbers, numbers, release()]))]
             for numbers in (release() for _ in range(600))]
    expected = helm_evaluates("{{ (semver (first .)).Compare (semver (last .)) }}", pairs)
    assert min(map(expected.count, [-1, 0, 1])) > 10
    orders = evaluate("map(semver) | if .[0] < .[1] then -1 elif .[0] > .[1] then 1 else 0 end", pairs)
    assert list(zip(pairs, orders)) == [(pair, [order]) for pair, order in zip(pairs, expected)]


def network(text):
    """None if it is malformed. Python also takes IPv4-mapped addresses, netmasks and /08, which the helpers refuse."""
    address, _, size = text.partition("/")
    try:
        if getattr(ipaddress.ip_address(address), "ipv4_mapped", None) or (size and size != str(int(size))):
            return None
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


def test_in_cidr_and_overlaps_cidr_agree_with_ipaddress(evaluate):
    chance = random.Random(4)

    def spelt(number, width):
        address = ipaddress.IPv4Address(number) if width == 32 else ipaddress.IPv6Address(number)
        dotted = f"{address.exploded[:30]}{ipaddress.IPv4Address(number % 2**32)}" if width == 128 else str(address)
        text = chance.choice([str(address), str(address), address.exploded.upper(), dotted])
        return text + chance.choice(["", *(f"/{chance.randint(0, width)}" for _ in range(3))])

    def generate():
        width = chance.choice([32, 128])
        number = sum(chance.choice([0, 0, 0xffff, chance.getrandbits(16)]) << shift for shift in range(0, width, 16))
        return [spelt(number, width), spelt(number ^ 1 << chance.randrange(width), width)]

    def expect(pair):
        own, other = map(network, pair)
        if own is None or other is None:
            return None
        return [own.subnet_of(other), own.overlaps(other)] if own.version == other.version else [False, False]

    pairs = [generate() for _ in range(400)]
    pairs += [[mistyped(chance, own, "0:./9g"), other] for own, other in pairs]
    pairs += itertools.product(["0.0.0.0/0", "::/0", "::", "::10.0.0.1", "10.0.0.1", "1:2:3:4:5:6:7::", "1::3:4:5:6:7:8:9",
                                ":::", "1.2.3.4::", "::1::"], repeat=2)
    expected = [expect(pair) for pair in pairs]
    assert min(map(expected.count, [None, [True, True], [False, True], [False, False]])) > 50
    results = answers(evaluate(".[1] as $range | .[0] | in_cidr($range), overlaps_cidr($range)", pairs))
    assert list(zip(pairs, results)) == list(zip(pairs, expected))


def test_selected_by_agrees_with_set_algebra(evaluate):
    chance = random.Random(6)
    keys, values = ["app", "example.com/tier"], ["", "a", "ab"]
    labellings = [{key: value for key, value in zip(keys, chosen) if value is not None}
                  for chosen in itertools.product([None, *values], repeat=2)]
    everything = set(range(len(labellings)))

    def having(key, wanted):
        return {number for number in everything if any(item in labellings[number].items() for item in
                                                       itertools.product([key], wanted))}

    def generate():
        selector = {"matchLabels": chance.choice([None, {}, chance.choice(labellings)]), "matchExpressions": []}
        selected = everything.intersection(*(having(key, [value]) for key, value in (selector["matchLabels"] or {}).items()))
        for operator in chance.choices(["In", "NotIn", "Exists", "DoesNotExist"], k=chance.randrange(3)):
            key, listed = chance.choice(keys), chance.sample(values, chance.randint(1, 2)) if "In" in operator else None
            selector["matchExpressions"].append({"key": key, "operator": operator, "values": listed})
            selected = (set.difference if "Not" in operator else set.intersection)(selected, having(key, listed or values))
        return selector, [number in selected for number in sorted(everything)]

    selectors, expected = zip(*(generate() for _ in range(150)))
    assert evaluate(f". as $selector | {json.dumps(labellings)}[] | selected_by($selector)", selectors) == list(expected)
