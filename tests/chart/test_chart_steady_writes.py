"""Two replicas answer a stream of writes rightly while things change under them."""

import re
import signal
import socket
import ssl
from uuid import uuid4

import pytest
from steady import repeatedly, steady_writes
from tenant import add_tenant, colour_policy, config_map, wait_for_verdict

from harness.api import ref, succeeded
from harness.binary import admission_review
from harness.chart import NAME, NAMESPACE
from harness.waiting import eventually

OVERLAP = "--tls-overlap=4s"
CHART_VALUES = {"webhook": {"workers": 2, "timeoutSeconds": 30, "shutdownDelaySeconds": 4, "extraArgs": [OVERLAP]}}
HOST = "projectgate.projectgate.svc"


@pytest.fixture(scope="module")
def replicas(cluster, release):
    add_tenant(cluster)
    return [release.start(), release.start()]


def is_trusted(replica, bundle):
    try:
        with socket.create_connection(("127.0.0.1", replica.port)) as connection:
            ssl.create_default_context(cadata=bundle).wrap_socket(connection, server_hostname=HOST).close()
    except ssl.SSLCertVerificationError:
        return False
    return True


def allows(replica, colour):
    return replica.review(admission_review(config_map(colour)))["allowed"]


def follow_a_change(cluster, replicas, colour):
    """Permits `colour`, and sees each replica allow it."""
    eventually(lambda: cluster.api.apply(colour_policy("green", colour)), "the policy to be stored")
    for replica in replicas:
        eventually(lambda: allows(replica, colour), f"a replica to allow {colour}", timeout=120)
    wait_for_verdict(cluster, colour, "allowed")


def test_a_ca_rotation(cluster, release, replicas, projectgate):
    # The API server keeps its connections, so new handshakes are tried apart.
    def trusted_handshakes():
        for replica in replicas:
            assert is_trusted(replica, release.ca_bundle()) or is_trusted(replica, release.ca_bundle())

    old = release.ca_bundle()
    with steady_writes(cluster), repeatedly(trusted_handshakes):
        projectgate("certs", "--kubeconfig", cluster.kubeconfig, "-n", NAMESPACE, "--tls-secret", "projectgate-tls",
                    "--webhook-config", NAME, "--tls-host", HOST, "--rotate", "--wait", OVERLAP, check=True)
        eventually(lambda: old.strip() not in release.ca_bundle(), "the old CA to be withdrawn")
    assert not any(is_trusted(replica, old) for replica in replicas)


def test_a_rolling_restart(cluster, release, replicas):
    with steady_writes(cluster):
        for old in list(replicas):
            replicas.append(release.start())
            old.send(signal.SIGTERM)
            release.service.endpoints.remove(old.port)
            assert old.wait() == 0
            replicas.remove(old)


@pytest.mark.parametrize("crd, colour", [
    ("projectpolicies.projectgate.dev", "blue"), ("applications.argoproj.io", "grey")])
def test_a_watch_that_expires(cluster, replicas, crd, colour):
    def lists_served():
        pattern = rf'^apiserver_request_total\{{code="200".*resource="{crd.split(".")[0]}".*verb="LIST".*\}} (\d+)$'
        return sum(map(int, re.findall(pattern, cluster.api.request("GET", "/metrics").text, re.MULTILINE)))

    # A changed CRD ends its watches and empties its watch cache, so their resource versions are too old.
    def expire_watches():
        change = {"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/description", "value": str(uuid4())}
        succeeded(cluster.api.patch(ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", crd), [change]))

    wanted = lists_served() + len(replicas)
    with steady_writes(cluster):
        eventually(lambda: lists_served() >= wanted or expire_watches(), "the replicas to list again", 120, 3)
        follow_a_change(cluster, replicas, colour)


def test_the_snapshot_outlasts_an_api_server_restart_and_catches_up(cluster, replicas):
    cluster.stop_apiserver()
    for replica in replicas:
        assert replica.ops("/readyz").ok
        assert [allows(replica, colour) for colour in ("green", "pink")] == [True, False]
    cluster.start_apiserver()
    follow_a_change(cluster, replicas, "pink")
