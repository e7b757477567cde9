"""A seeded property: on generated installations, every command gives the webhook's verdict on the same write."""

import random
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pytest

from commands import (Question, Verdict, as_suite_verdict, ask_action_run, ask_audit, ask_check, ask_diff, ask_serve,
                      ask_test, respond, serve_flags)
from generators import (ALICE, CRDS, DEPLOYER, MODES, RULES_READING, Actor, App, Installation, Write, make_action,
                        make_installation, make_sync, service_account)
from harness.api import ref, succeeded
from harness.binary import Webhook
from harness.chart import POLICY_CRD
from harness.managed import create_many
from harness.network import fetch
from harness.tenants import placed, replace_file
from harness.waiting import eventually

SEEDS = {"argocd": 0, "gitops": 1}
in_each_namespace = pytest.mark.parametrize("namespace", SEEDS)


@dataclass
class Case:
    actor: Actor
    write: Write
    verdict: Verdict  # the webhook's


def cases_of(webhook, actor, writes):
    return [Case(actor, *pair) for pair in zip(writes, ask_serve(webhook, actor, writes), strict=True)]


@dataclass
class Served:
    """An installation, as a file and behind a webhook."""

    installation: Installation
    policies: Path
    webhook: Webhook

    def batches(self, make_writes, default: Actor, *others: Actor) -> list[tuple[App, Actor, list[Case]]]:
        """Each Application's writes, once by the default actor and once by another."""
        rng = random.Random(self.installation.seed)
        return [(app, actor, cases_of(self.webhook, actor, make_writes(rng, app)))
                for index, app in enumerate(self.installation.apps) for actor in (default, others[index % len(others)])]

    @cached_property
    def syncs(self):
        return self.batches(make_sync, *self.installation.actors())

    @cached_property
    def actions(self):
        return self.batches(make_action, *self.installation.actors("argocd-server"))


@pytest.fixture(scope="module")
def served(module_serve, tmp_path_factory):
    """served(namespace) is the installation whose Argo CD lives there."""
    @cache
    def start(namespace):
        installation = make_installation(SEEDS[namespace], namespace)
        policies = replace_file(tmp_path_factory.mktemp(namespace) / "all.json", installation.documents)
        return Served(installation, policies, module_serve("-p", policies, *serve_flags(installation)))
    return start


def assert_same(answers, cases, as_printed=lambda verdict: verdict):
    for answer, case in zip(answers, cases, strict=True):
        assert answer == as_printed(case.verdict), f"{case.actor}\n{case.write}"


def assert_telling(webhook, cases):
    """Agreement on cases that all end alike, or that no rule on the actor decides, would show nothing."""
    allowed = [case.verdict.allowed for case in cases]
    assert min(allowed.count(True), allowed.count(False)) >= len(cases) / 5, "the cases are too one-sided"
    findings = [finding for case in cases for finding in case.verdict.findings]
    assert {finding.mode for finding in findings} == set(MODES)
    assert {finding.outcome for finding in findings} == {"fail", "error"}
    assert {finding.rule.partition("-")[0] for finding in findings} >= set(RULES_READING)
    policies = {finding.policy.partition("-")[0] for finding in findings}
    assert "ProjectPolicy/unplaced" in policies and "ProjectPolicy/misplaced" not in policies
    for field in ("user", "groups"):
        swapped = ((case, replace(case.actor, **{field: getattr(other, field)}))
                   for case in cases for other in (ALICE, DEPLOYER))
        assert any(respond(webhook, actor, case.write)["allowed"] != case.verdict.allowed for case, actor in swapped), (
            f"${field} decides no case")


def assert_agrees(ask, served, batches, folder, **options):
    for app, actor, cases in batches:
        assert_same(ask(Question(served.policies, app, actor, [case.write for case in cases], folder)), cases, **options)


@in_each_namespace
@pytest.mark.parametrize("writes", ["syncs", "actions"])
def test_the_generated_cases_can_tell_commands_apart(served, namespace, writes):
    batches = getattr(served(namespace), writes)
    assert_telling(served(namespace).webhook, [case for _, _, cases in batches for case in cases])


@in_each_namespace
def test_check_gives_the_webhooks_verdicts(served, tmp_path, namespace):
    assert_agrees(ask_check, served(namespace), served(namespace).syncs, tmp_path)


@in_each_namespace
def test_a_suite_gets_the_webhooks_verdicts(served, tmp_path, namespace):
    assert_agrees(ask_test, served(namespace), served(namespace).syncs, tmp_path, as_printed=as_suite_verdict)


@in_each_namespace
def test_diff_gives_the_webhooks_verdicts(served, tmp_path, namespace):
    def is_what_a_sync_sends(write):
        """It writes a role twice, and cannot change a Namespace's spec. tests/apply has those writes."""
        kind = write.new and write.new["kind"]
        return kind != "ClusterRole" and not (kind == "Namespace" and write.old)

    batches = [(app, actor, [case for case in cases if is_what_a_sync_sends(case.write)])
               for app, actor, cases in served(namespace).syncs]
    assert_agrees(ask_diff, served(namespace), batches, tmp_path)


@in_each_namespace
def test_action_run_gives_the_webhooks_verdicts(served, tmp_path, namespace):
    assert_agrees(ask_action_run, served(namespace), served(namespace).actions, tmp_path)


@in_each_namespace
def test_warn_only_warns_of_exactly_what_enforcement_denies_or_warns_of(served, serve, namespace):
    enforcing = served(namespace)
    warning = serve("-p", enforcing.policies, *serve_flags(enforcing.installation), "--warn-only")

    def as_warnings(verdict):
        return Verdict(True, sorted(finding._replace(mode="warn") if finding.mode == "enforce" else finding
                                    for finding in verdict.findings))
    for _, actor, cases in enforcing.syncs:
        assert_same(ask_serve(warning, actor, [case.write for case in cases]), cases, as_warnings)


@pytest.fixture(scope="module")
def installed(cluster, served):
    """installed(namespace) applies that installation, and gives an unchanged update of each object as it is stored."""
    api = cluster.api
    api.apply(POLICY_CRD.read_text(), *CRDS)
    # Discovery, from which the audit learns the kinds, can lag behind a new CRD.
    eventually(lambda: len(cluster.kubectl("api-resources", "--api-group=example.com", "-o", "name").stdout.split()) == 2)

    @cache
    def install(namespace):
        installation = served(namespace).installation
        api.namespaces(namespace, "apps", "shared", *(app.project for app in installation.apps))
        objects = [obj for app in installation.apps for obj in app.objects]
        policies = [placed(each, each["metadata"].get("namespace", namespace)) for each in installation.policies]
        create_many(api, [*installation.projects, *policies, *(app.document for app in installation.apps), *objects], 2)
        return [Write(stored, stored) for stored in map(api.get, objects)]
    return install


def assert_audit_agrees(cluster, installation, webhook, writes, *flags):
    every_case = []
    for actor in installation.actors():
        cases = cases_of(webhook, actor, writes)
        assert_same(ask_audit(cluster.kubeconfig, installation, actor, writes, *flags), cases)
        every_case += cases
    assert_telling(webhook, every_case)


@in_each_namespace
def test_audit_gives_the_webhooks_verdicts(cluster, installed, served, serve, tmp_path, namespace):
    writes, installation = installed(namespace), served(namespace).installation
    # The cluster drops an AppProject's inline rules, as it does with Argo CD's CRD.
    stored = replace(installation, projects=[cluster.api.get(project) for project in installation.projects])
    webhook = serve("-p", replace_file(tmp_path / "stored.json", stored.documents), *serve_flags(installation))
    assert_audit_agrees(cluster, installation, webhook, writes)


@in_each_namespace
def test_audit_of_proposed_policies_gives_the_webhooks_verdicts(cluster, installed, served, namespace):
    files = served(namespace)
    assert_audit_agrees(cluster, files.installation, files.webhook, installed(namespace), "-p", files.policies)


def test_the_reviews_carry_the_groups_that_an_api_server_gives(cluster):
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    who_am_i = ref("authentication.k8s.io/v1", "SelfSubjectReview")

    def assert_is(actor, answer):
        known = succeeded(answer)["status"]["userInfo"]
        assert (known["username"], tuple(known["groups"])) == (actor.user, actor.groups)

    for namespace, account in [("argocd", "argocd-application-controller"), ("gitops", "argocd-server"), ("ci", "deployer")]:
        cluster.api.namespaces(namespace)
        cluster.api.apply(ref("v1", "ServiceAccount", account, namespace))
        api = cluster.api.with_token(cluster.token(namespace, account))
        assert_is(service_account(namespace, account), api.request("POST", path, who_am_i))
    as_alice = {"Authorization": f"Bearer {cluster.api.token}", "Impersonate-User": "alice", "Impersonate-Group": "platform"}
    assert_is(ALICE, fetch(cluster.url + path, "POST", who_am_i, as_alice, cluster.api.tls))
