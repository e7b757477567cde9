"""An upgrade from release 0.1's chart, and the way back, under steady writes.

PROJECTGATE_0_1 names 0.1's binary. Without it, today's stands in, under 0.1's arguments and RBAC.
"""

import os
import signal
from itertools import count

import pytest
from steady import repeatedly, steady_writes
from tenant import add_tenant, colour_policy

from harness import ROOT, binary, chart
from harness.api import ref, succeeded
from harness.argocd import application
from harness.chart import NAME, NAMESPACE, Release
from harness.cluster import WEBHOOKS
from harness.waiting import eventually

OLD_CHART = ROOT / "tests/upgrade/release-0.1/chart"
OLD_BINARY = os.environ.get("PROJECTGATE_0_1", binary.BINARY)
VALUES = {"webhook": {"workers": 2, "timeoutSeconds": 30, "shutdownDelaySeconds": 2}}


def start_old(release):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(binary, "BINARY", OLD_BINARY)
        return release.start()


def roll(release, replicas, start):
    """As the Deployment does: an old replica is told to stop once a new one is ready."""
    started = []
    for old in replicas:
        started.append(start(release))
        old.send(signal.SIGTERM)
        release.service.endpoints.remove(old.port)
    assert [old.wait() for old in replicas] == [0] * len(replicas)
    return started


def test_no_write_fails_and_the_policies_and_the_certificate_stay(cluster, tmp_path):
    api, edits = cluster.api, count()

    def application_edits():
        succeeded(api.patch(application("other", "team-a"), {"spec": {"revisionHistoryLimit": next(edits)}}))

    def kept():
        policy = api.get(colour_policy())
        secret = api.get(ref("v1", "Secret", "projectgate-tls", NAMESPACE))
        return policy["metadata"]["uid"], policy["spec"], secret["data"], release.ca_bundle()

    def has_new_crd():
        crd = api.get(ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", "projectpolicies.projectgate.dev"))
        return "existingViolations" in str(crd["spec"])

    def bundles():
        return [each["clientConfig"].get("caBundle") for each in api.get(ref(*WEBHOOKS, NAME))["webhooks"]]

    with Release(cluster, tmp_path) as release:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(chart, "CHART", OLD_CHART)
            release.install(VALUES)
        add_tenant(cluster)
        api.apply(application("other", "team-a"), ref("v1", "Secret", "argocd", NAMESPACE, stringData={"token": "a"}))
        replicas = [start_old(release), start_old(release)]
        before, [bundle, _] = kept(), bundles()
        assert not has_new_crd()

        with steady_writes(cluster), repeatedly(application_edits):
            release.install({}, "--reset-then-reuse-values")
            replicas = roll(release, replicas, Release.start)
            assert kept() == before and has_new_crd()

            # Plans add a webhook, which must get the same CA.
            release.install({"plans": {"tokenSecret": "argocd", "argocdServer": "http://127.0.0.1:1"}},
                            "--reset-then-reuse-values")
            eventually(lambda: bundles() == [bundle] * 3, "the caBundle of the new webhook")

            release.helm("rollback", NAME, "1")
            roll(release, replicas, start_old)
        assert kept() == before
