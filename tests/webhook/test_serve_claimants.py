"""What a write of a CRD costs, and how it ends, when Applications of other projects list that CRD too.

Project a writes. A claimant is an Application of another project that lists the CRD. Work is counted, never timed:
each run of a rule that never ends costs one worker.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import admission_review
from harness.chart import project_policy
from harness.tenants import listed, replace_file, tracked
from harness.waiting import eventually

# It allocates, because ThreadSanitizer holds back the budget's signal until the next call into libc.
RUNAWAY = "def f: [.][0] | f; f"
ERROR = 'error("broken")'
# Takes about a tenth of a budget, so one run fits and sixty do not.
SLOWLY_FALSE = "reduce range(60000) as $each (0; . + 1) | . < 0"
# Sixty runs do not fit a sanitized build's budget either, which is four times as long.
VERY_SLOWLY_FALSE = "reduce range(300000) as $each (0; . + 1) | . < 0"
UNEVALUATED = "could not be evaluated"


def crd(name="widgets", release="old"):
    return ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{name}.example.com",
               spec={"group": "example.com", "release": release})


CREATE = admission_review(crd())
UPDATE = admission_review(crd(release="new"), crd())
DELETE = admission_review(None, crd())
SERVER_SIDE_DIFF = admission_review(crd(release="new"), crd(), dryRun=True, options={"fieldManager": "argocd-controller"})
on_update_and_delete = pytest.mark.parametrize("write", [UPDATE, DELETE], ids=["update", "delete"])


def entry(*rules, **fields):
    """A rule is jq, or the fields of a validation."""
    validation = [{"name": f"rule-{index}", **(rule if isinstance(rule, dict) else {"jq": rule})}
                  for index, rule in enumerate(rules)]
    return {"group": "apiextensions.k8s.io", "kind": "CustomResourceDefinition", "validation": validation, **fields}


def project(name, *entries, apps=1, syncing=False, lists=(crd(),), spec=None, **policy):
    """With a policy that requires `entries`, and Applications NAME-0, NAME-1 and so on. `spec` is the AppProject's."""
    state = {"status": {"resources": [listed(obj) for obj in lists]}} | ({"operation": {"sync": {}}} if syncing else {})
    return [app_project(name, **(spec or {})), project_policy(name, require=list(entries), **policy),
            *(application(f"{name}-{index}", name) | state for index in range(apps))]


WRITER = project("a", entry("true"), syncing=True)


@pytest.fixture
def gate(serve, tmp_path_factory):
    def start(documents, *flags):
        return serve("-p", replace_file(tmp_path_factory.mktemp("policies") / "all.json", documents), *flags)
    return start


def runaways(webhook):
    return webhook.metric("projectgate_worker_restarts_total")


def results(webhook, outcome, project_name):
    return webhook.metric("projectgate_rule_results_total", outcome=outcome, project=project_name)


def assert_passes(response):
    assert response["allowed"] and "warnings" not in response, response


def assert_takeover(response, claimant="b-0", evaluated=True):
    assert not response["allowed"], response
    message = response["status"]["message"]
    assert "rule takeover" in message and f"Application {claimant}" in message, message
    assert (UNEVALUATED not in message) == evaluated, message


CLAIMS = {
    "it has no rules": (project("b"), True),
    "its rules allow the CRD": (project("b", entry("true")), True),
    "a rule forbids the CRD": (project("b", entry("true", "false")), False),
    "a blacklist forbids the CRD": (project("b", clusterResourceBlacklist=[entry("true")]), False),
    "its AppProject does not admit the CRD": (project("b", entry(RUNAWAY), spec={"clusterResourceWhitelist": []}), False),
    "its rule allows only the old object": (project("b", entry('.spec.release == "old"')), True),
    "its rule allows only the new object": (project("b", entry('.spec.release == "new"')), False),
    "its rule allows only a creation": (project("b", entry('$operation == "CREATE" and $oldObject == null')), True),
    "its rule forbids only a creation": (project("b", entry("false", operations=["CREATE"])), False),
    "its rule forbids all but a creation": (project("b", entry("false", operations=["UPDATE", "DELETE"])), True),
    "its rule only warns": (project("b", entry("false"), mode="warn"), True),
    "an entry of its warning policy is enforced": (project("b", entry("false", mode="enforce"), mode="warn"), False),
}


@pytest.mark.parametrize("claimant, stands", CLAIMS.values(), ids=CLAIMS)
def test_a_claim_stands_if_its_project_may_create_the_old_object(gate, claimant, stands):
    webhook = gate(WRITER + claimant)
    for write in (UPDATE, DELETE):
        (assert_takeover if stands else assert_passes)(webhook.review(write))
    assert runaways(webhook) == 0


@on_update_and_delete
@pytest.mark.parametrize("rules, allowed", [(["false", RUNAWAY], True), ([RUNAWAY], False)], ids=["falls", "stands"])
def test_sixty_claimants_cost_no_more_jq_than_one(gate, write, rules, allowed):
    costs = []
    for apps in (1, 60):
        webhook = gate(WRITER + project("b", entry(*rules), apps=apps))
        assert webhook.review(write)["allowed"] == allowed
        costs.append(runaways(webhook))
    assert costs[0] == costs[1] <= 1


def test_sixty_claimants_do_not_use_up_the_budget_with_one_slow_rule(gate):
    webhook = gate(WRITER + project("b", entry(SLOWLY_FALSE), apps=60))
    assert_passes(webhook.review(UPDATE))
    assert runaways(webhook) == 0


@pytest.mark.parametrize("rule, runs", [("true", 1), ('$app != ""', 60)])
def test_sixty_candidates_run_a_rule_once_unless_it_reads_the_application(gate, rule, runs):
    webhook = gate(project("a", entry(rule), apps=60, syncing=True))
    assert_passes(webhook.review(UPDATE))
    assert results(webhook, "pass", "a") == runs


def test_a_rule_that_reads_the_application_denies_for_one_candidate_of_sixty(gate):
    webhook = gate(project("a", entry('$app != "a-37"'), apps=60, syncing=True))
    assert "rule rule-0" in webhook.review(UPDATE)["status"]["message"]


def test_sixty_candidates_whose_rule_reads_the_application_share_one_budget(gate):
    webhook = gate(project("a", entry(f"$app | {RUNAWAY}"), apps=60, syncing=True))
    assert not webhook.review(UPDATE)["allowed"]
    assert runaways(webhook) == 1


READING_THE_APPLICATION = {
    "in a rule": lambda app: project("b", entry(f'$app == "{app}"'), apps=60),
    "in a string": lambda app: project("b", entry(f'"\\($app)" == "{app}"'), apps=60),
    "in an object's shorthand": lambda app: project("b", entry(f'{{$app}}.app == "{app}"'), apps=60),
    "in defs": lambda app: project("b", entry("chosen"), apps=60, defs=f'def chosen: $app == "{app}";'),
    "in the AppProject": lambda app: project("b", apps=60, spec={"clusterResourceWhitelist": [entry(f'$app == "{app}"')]}),
}


@pytest.mark.parametrize("allowing_only", READING_THE_APPLICATION.values(), ids=READING_THE_APPLICATION)
def test_rules_that_read_the_application_run_for_each_claimant(gate, allowing_only):
    assert_takeover(gate(WRITER + allowing_only("b-37")).review(UPDATE), "b-37")
    assert_passes(gate(WRITER + allowing_only("none")).review(UPDATE))


@pytest.mark.parametrize("rules", [[f"$app | {VERY_SLOWLY_FALSE}"], ['$app == "none"', RUNAWAY]], ids=["slow", "runaway"])
def test_sixty_claimants_whose_rules_read_the_application_share_one_budget(gate, rules):
    """The claims of those that the budget did not reach stand."""
    webhook = gate(WRITER + project("b", entry(*rules), apps=60))
    assert_takeover(webhook.review(UPDATE), "b-", evaluated=False)
    assert runaways(webhook) == 1


@pytest.mark.parametrize("spender, other", ["bc", "cb"])
def test_each_claimant_project_has_its_own_budget(gate, spender, other):
    webhook = gate(WRITER + project(spender, entry("false", RUNAWAY)) + project(other, entry("false")))
    assert_passes(webhook.review(UPDATE))
    assert (results(webhook, "pass", "a"), results(webhook, "error", "a")) == (1, 0)


@pytest.mark.parametrize("spender, other", ["ab", "ba"])
def test_each_candidate_project_has_its_own_budget(gate, spender, other):
    webhook = gate(project(spender, entry(RUNAWAY), syncing=True) + project(other, entry("true"), syncing=True))
    message = webhook.review(CREATE)["status"]["message"]
    assert f"project {spender}," in message and f"project {other}," not in message
    assert (results(webhook, "pass", other), runaways(webhook)) == (1, 1)


def others(count, *entries, **fields):
    """Projects b0, b1 and so on."""
    return [each for index in range(count) for each in project(f"b{index}", *entries, **fields)]


# Five budgets take longer than a write whose verdict is settled may go on, and less than any write may.
def test_slow_claimants_do_not_shrink_the_budget_of_the_next(gate):
    webhook = gate(WRITER + others(5, entry("false", RUNAWAY)) + project("c", entry(SLOWLY_FALSE, SLOWLY_FALSE, "true")))
    assert_passes(webhook.review(UPDATE))
    assert runaways(webhook) == 5


def test_other_candidates_audit_rules_cannot_use_up_the_time_of_an_enforced_one(gate):
    webhook = gate(others(30, entry(RUNAWAY), syncing=True, mode="audit") + project("z", entry("true"), syncing=True))
    assert_passes(webhook.review(CREATE))
    assert results(webhook, "pass", "z") == 1 and runaways(webhook) <= 15


def test_a_denied_write_does_not_wait_for_every_candidates_runaway(gate):
    webhook = gate(others(60, entry(RUNAWAY), syncing=True))
    assert not webhook.review(DELETE)["allowed"]
    assert runaways(webhook) <= 5


def test_claims_that_the_writes_time_does_not_reach_stand(gate):
    webhook = gate(WRITER + others(60, entry("false", RUNAWAY)))
    assert_takeover(webhook.review(UPDATE), "b", evaluated=False)
    assert runaways(webhook) <= 17


@pytest.mark.parametrize("entries", [[entry("false"), entry(f"$app | {SLOWLY_FALSE}")],
                                     [entry("false", f"$app | {SLOWLY_FALSE}")]], ids=["two entries", "one entry"])
def test_a_failure_that_does_not_rest_on_the_application_refutes_all_sixty_claims(gate, entries):
    assert_passes(gate(WRITER + project("b", *entries, apps=60)).review(UPDATE))


def test_a_whitelist_that_fails_whatever_the_application_refutes_all_claims_before_a_runaway(gate):
    claimant = project("b", entry(RUNAWAY), apps=2, clusterResourceWhitelist=[entry("false", '$app != ""')])
    assert_passes(gate(WRITER + claimant).review(UPDATE))


def test_a_whitelist_refutes_no_claim_that_another_of_its_entries_allows(gate):
    claimant = project("b", apps=60, clusterResourceWhitelist=[entry("false"), entry('$app == "b-37"')])
    assert_takeover(gate(WRITER + claimant).review(UPDATE), "b-37")


def test_a_blacklist_entry_that_reads_the_application_refutes_only_those_that_it_denies(gate):
    claimant = project("b", apps=60, clusterResourceBlacklist=[entry('$app != "b-37"', "true")])
    assert_takeover(gate(WRITER + claimant).review(UPDATE), "b-37")


@pytest.mark.parametrize("entries", [("false", ERROR), (ERROR, "false")], ids=" or ".join)
def test_a_failed_whitelist_entry_ends_no_claim_while_another_errs(gate, entries):
    webhook = gate(WRITER + project("b", clusterResourceWhitelist=[entry(rule) for rule in entries]))
    assert_takeover(webhook.review(UPDATE), evaluated=False)


NEVER_RUN = {
    "a policy in warn mode": (project("b", entry(RUNAWAY), mode="warn"), True),
    "a policy in audit mode": (project("b", entry(RUNAWAY), mode="audit"), True),
    "an entry in warn mode": (project("b", entry(RUNAWAY, mode="warn"), entry("true")), True),
    "an entry in audit mode": (project("b", entry(RUNAWAY, mode="audit"), entry("false")), False),
    "messageJq": (project("b", entry({"jq": "false", "messageJq": RUNAWAY})), False),
}


@pytest.mark.parametrize("claimant, stands", NEVER_RUN.values(), ids=NEVER_RUN)
def test_what_cannot_decide_a_claim_never_runs(gate, claimant, stands):
    webhook = gate(WRITER + claimant)
    (assert_takeover if stands else assert_passes)(webhook.review(UPDATE))
    assert runaways(webhook) == 0


@pytest.mark.parametrize("rules", [[ERROR], [RUNAWAY], ["true", RUNAWAY], [RUNAWAY, "false"]], ids=" then ".join)
def test_a_claim_that_cannot_be_evaluated_stands_and_the_denial_says_so(gate, rules):
    webhook = gate(WRITER + project("b", entry(*rules)))
    for write in (UPDATE, DELETE):
        assert_takeover(webhook.review(write), evaluated=False)


@pytest.mark.parametrize("rules", [["false", ERROR], ["false", RUNAWAY], [ERROR, "false"]], ids=" then ".join)
def test_a_rule_that_fails_ends_a_claim_although_another_errs(gate, rules):
    assert_passes(gate(WRITER + project("b", entry(*rules))).review(UPDATE))


def test_a_claimants_runaway_rule_leaves_other_writes_untouched(gate):
    config_map = tracked(ref("v1", "ConfigMap", "settings", "a"), "a-0")
    webhook = gate(project("a", entry("true"), syncing=True, lists=[crd(), crd("gadgets"), config_map]) +
                   project("b", entry(RUNAWAY, group="*", kind="*"), apps=60))
    for write in [CREATE, admission_review(crd("gadgets", "new"), crd("gadgets")), admission_review(None, crd("gadgets")),
                  admission_review(config_map | {"data": {"level": "info"}}, config_map)]:
        assert_passes(webhook.review(write))
    assert runaways(webhook) == 0


def test_a_flood_of_the_claimants_own_requests_does_not_deny_the_writer(gate):
    """There are more than may wait for the claimant's share of the workers, and fewer than the server takes at once."""
    webhook = gate(WRITER + project("b", entry("false"), entry({"name": "loops", "jq": RUNAWAY}, group="", kind="ConfigMap")),
                   "--workers", "2")
    own_request = admission_review(tracked(ref("v1", "ConfigMap", "settings", "b"), "b-0"))
    with ThreadPoolExecutor(200) as clients:
        flood = [clients.submit(webhook.review, own_request) for _ in range(200)]
        eventually(lambda: any(request.done() for request in flood))
        while True:
            assert_passes(webhook.review(UPDATE))
            if all(request.done() for request in flood):
                break
    assert any("overloaded" in request.result()["status"]["message"] for request in flood), "the flood was too small"


@pytest.mark.parametrize("spender, other", ["ab", "ba"])
def test_a_candidates_runaway_in_warn_mode_denies_nobody(gate, spender, other):
    milder = entry({"name": "advice", "jq": "true"}, mode="warn")
    webhook = gate(project(spender, entry({"name": "loops", "jq": RUNAWAY}, mode="warn"), entry("true"), syncing=True) +
                   project(other, entry("true"), milder, syncing=True))
    response = webhook.review(CREATE)
    assert response["allowed"], response
    assert [f"(project {spender}, ProjectPolicy/{spender}, rule loops)" in each for each in response["warnings"]] == [True]


@pytest.mark.parametrize("other_rule", ["false", ERROR, RUNAWAY])
@pytest.mark.parametrize("allowing, other", ["ab", "ba"])
def test_a_server_side_diff_passes_if_one_project_that_lists_the_crd_allows_it(gate, allowing, other, other_rule):
    projects = {allowing: project(allowing, entry("true")), other: project(other, entry(other_rule), apps=60)}
    webhook = gate(projects["a"] + projects["b"])
    assert_passes(webhook.review(SERVER_SIDE_DIFF))
    assert runaways(webhook) <= 1


@pytest.mark.parametrize("allowing, other", ["ab", "ba"])
def test_a_server_side_diff_passes_if_only_one_project_allows_the_new_object(gate, allowing, other):
    projects = {allowing: project(allowing, entry("true")), other: project(other, entry('.spec.release == "old"'))}
    assert_passes(gate(projects["a"] + projects["b"]).review(SERVER_SIDE_DIFF))


@pytest.mark.parametrize("other_rule", ["false", RUNAWAY])
def test_a_server_side_diff_is_denied_if_no_project_that_lists_the_crd_allows_it(gate, other_rule):
    webhook = gate(project("a", entry("false")) + project("b", entry(other_rule), apps=60))
    assert not webhook.review(SERVER_SIDE_DIFF)["allowed"]
    assert runaways(webhook) <= 1


def test_a_lister_that_its_appproject_does_not_admit_has_no_say_in_a_server_side_diff(gate):
    writer = project("a", entry("true"), lists=[])
    writer[-1] |= {"operation": {"sync": {"manifests": ["{}"]}}}
    webhook = gate(writer + project("b", spec={"clusterResourceWhitelist": []}))
    assert_passes(webhook.review(SERVER_SIDE_DIFF))
    assert results(webhook, "pass", "a") == 1


@pytest.mark.parametrize("syncing", [False, True])
def test_an_unadmitted_lister_has_no_say_in_a_diff_before_the_writer_lists_the_crd(gate, syncing):
    webhook = gate(project("a", lists=[], syncing=syncing) + project("b", spec={"clusterResourceWhitelist": []}))
    assert_passes(webhook.review(SERVER_SIDE_DIFF))


def test_a_server_side_diff_warns_for_one_of_the_applications_that_list_the_crd(gate):
    webhook = gate(project("a", entry({"jq": "false", "messageJq": "$app"}, mode="warn"), apps=3))
    assert [each.split()[0] for each in webhook.review(SERVER_SIDE_DIFF)["warnings"]] == ["a-0"]


def test_a_server_side_diff_warns_only_for_the_project_that_allows_it(gate):
    advice = entry({"name": "advice", "jq": "false"}, mode="warn")
    response = gate(project("a", entry("false"), advice) + project("b", advice)).review(SERVER_SIDE_DIFF)
    assert response["allowed"] and ["(project b," in each for each in response["warnings"]] == [True]


@on_update_and_delete
def test_warn_only_does_not_warn_of_a_takeover_that_enforcement_allows(gate, write):
    assert_passes(gate(WRITER + project("b", entry("false")), "--warn-only").review(write))


@pytest.mark.parametrize("rule", ["true", ERROR])
def test_warn_only_warns_of_a_takeover_in_the_words_of_the_denial(gate, rule):
    documents = WRITER + project("b", entry(rule))
    denial, response = gate(documents).review(UPDATE), gate(documents, "--warn-only").review(UPDATE)
    assert response["allowed"] and response["warnings"] == [denial["status"]["message"]]
