"""A validation rule of a CRD has the API server check the order that `quantity` gives."""

import json
import random
from decimal import Decimal

from harness.api import ref

SCALES = {"n": Decimal("1e-9"), "u": Decimal("1e-6"), "m": Decimal("1e-3"), "": 1, "k": 10**3, "M": 10**6, "G": 10**9,
          "T": 10**12, "P": 10**15, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "Pi": 2**50, "e3": 1000,
          "E+2": 100, "e-4": Decimal("1e-4"), "e-12": Decimal("1e-12")}
BATCH = 100
QUANTITY = {"type": "string", "maxLength": 64}
COMPARISON = {"type": "object", "properties": {"first": QUANTITY, "second": QUANTITY, "order": {"type": "integer"}},
              "x-kubernetes-validations": [{"rule": "quantity(self.first).compareTo(quantity(self.second)) == self.order",
                                            "message": "the order differs"}]}
SCHEMA = {"type": "object", "properties": {"pairs": {"type": "array", "maxItems": BATCH, "items": COMPARISON}}}
CRD = ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "orderings.example.com", spec={
    "group": "example.com", "scope": "Cluster", "names": {"kind": "Ordering", "plural": "orderings"},
    "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": SCHEMA}}]})
ORDER = ".pairs[0] | .order = ([.first, .second | quantity] | if .[0] < .[1] then -1 elif .[0] > .[1] then 1 else 0 end)"


def generate_pair(chance):
    """The second is the first in another unit: the same, next to it, or anything."""
    unit, other_unit = chance.choices(list(SCALES), k=2)
    number = Decimal(chance.randrange(10**chance.randint(1, 5))).scaleb(-chance.choice([0, 0, 1, 2, 3, 11]))
    converted = number * SCALES[unit] / SCALES[other_unit]
    last_digit = Decimal(1).scaleb(converted.adjusted() - chance.randint(3, 12))
    other = chance.choice([converted.quantize(last_digit), converted.quantize(last_digit) + last_digit, number])
    sign = chance.choice(["", "", "", "-"])
    return {"first": f"{sign or chance.choice(['', '+', '0'])}{number:f}{unit}", "second": f"{sign}{other:f}{other_unit}"}


def ordering(pairs):
    return ref("example.com/v1", "Ordering", "generated", pairs=pairs)


def test_quantity_orders_as_the_api_server_does(projectgate, cluster):
    cluster.api.apply(CRD)
    chance = random.Random(5)
    generated = [ordering([generate_pair(chance)]) for _ in range(20 * BATCH)]
    output = projectgate("eval", ORDER, "-", stdin=json.dumps(generated), check=True).stdout
    pairs = [json.loads(line) for line in output.splitlines()]
    for batch in (pairs[start:start + BATCH] for start in range(0, len(pairs), BATCH)):
        answer = cluster.api.create(ordering(batch), dryRun="All")
        assert answer.ok, (answer.message, list(enumerate(batch)))

    orders = [pair["order"] for pair in pairs]
    assert len(orders) == len(generated) and min(map(orders.count, [-1, 0, 1])) > 300
    wrong = cluster.api.create(ordering([{"first": "16Gi", "second": "2Gi", "order": -1}]), dryRun="All")
    assert "the order differs" in wrong.message
