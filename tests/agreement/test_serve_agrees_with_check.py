"""A seeded property: on generated policies and objects, `serve` and `check` give the same verdicts and findings."""

import json
import random

import pytest
import yaml

from generators import PROJECTS, make_object, make_reviews, make_tenant
from harness.tenants import replace_file


def run_check(projectgate, policies, project, objects, reviews):
    operation = reviews[0]["request"]["operation"]
    flags = ["--operation", operation]
    if operation == "UPDATE":
        old = [review["request"]["oldObject"] for review in reviews]
        flags += ["--old", replace_file(policies.with_name("old.json"), old)]
    # Quoted, since PyYAML and kubectl disagree on which plain scalars are strings.
    result = projectgate("check", "-p", policies, "--app", project, *flags, "-o", "json", "-",
                         stdin=yaml.safe_dump_all(objects, default_style='"'))
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["results"]


def assert_agree(result, response):
    assert result["allowed"] == response["allowed"], (result, response)
    said = {"enforce": response.get("status", {}).get("message", ""), "warn": "\n".join(response.get("warnings", []))}
    for mode, text in said.items():
        rules = [finding["rule"] for finding in result["findings"] if finding["mode"] == mode]
        assert bool(rules) == bool(text) and all(rule in text for rule in rules), (result, response)


@pytest.mark.parametrize("seed", range(3))
def test_serve_and_check_agree(projectgate, serve, tmp_path, seed):
    rng = random.Random(seed)
    policies = replace_file(tmp_path / "all.json", [each for name in PROJECTS for each in make_tenant(rng, name)])
    webhook = serve("-p", policies)
    verdicts = []
    for project, operation in zip(PROJECTS, ["CREATE", "UPDATE", "DELETE", rng.choice(["CREATE", "UPDATE"])]):
        objects = [make_object(rng, project, index) for index in range(40)]
        reviews = make_reviews(rng, objects, operation)
        for review, result in zip(reviews, run_check(projectgate, policies, project, objects, reviews), strict=True):
            assert_agree(result, webhook.review(review))
            verdicts.append(result["allowed"])
    assert min(verdicts.count(True), verdicts.count(False)) >= 10, "the cases are too one-sided to show anything"
