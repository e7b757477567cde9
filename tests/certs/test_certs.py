"""Self-managed certificates and the Lease, against a real API server."""

import base64
import secrets
import ssl
import stat

import pytest

from harness.api import ref, succeeded
from harness.binary import is_sanitized
from harness.certificate import make_certificate
from harness.cluster import WEBHOOKS
from harness.network import fetch, free_port
from harness.programs import require_programs, run
from harness.waiting import eventually


class Site:
    """A Secret, a Lease and a webhook configuration of one name. The first webhook sees ConfigMaps of that name."""

    def __init__(self, cluster):
        self.cluster, self.api, self.port = cluster, cluster.api, free_port()
        self.name = f"site-{secrets.token_hex(4)}"
        self.secret = ref("v1", "Secret", self.name, "default")
        self.lease = ref("coordination.k8s.io/v1", "Lease", self.name, "default")
        self.flags = ["--kubeconfig", cluster.kubeconfig, "--tls-secret", self.name, "--webhook-config", self.name]
        self.configuration = ref(*WEBHOOKS, self.name, webhooks=[{
            "name": f"{name}.projectgate.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "timeoutSeconds": 30, "clientConfig": {"url": f"https://127.0.0.1:{self.port}/validate"},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": [resource], "operations": ["CREATE"]}],
            "matchConditions": [{"name": "probe", "expression": f"request.name == '{self.name}'"}],
        } for name, resource in [("first", "configmaps"), ("second", "podtemplates")]])
        self.api.apply(self.configuration)

    def serve_flags(self, *more):
        return [*self.flags, "--lease", self.name, "--tls-host", "127.0.0.1", *more]

    def data(self):
        return {key: base64.b64decode(value).decode()
                for key, value in (self.api.get(self.secret) or {}).get("data", {}).items()}

    def bundle(self):
        [bundle] = {hook["clientConfig"].get("caBundle", "") for hook in self.api.get(self.configuration)["webhooks"]}
        return base64.b64decode(bundle).decode()

    def holder(self):
        return (self.api.get(self.lease) or {}).get("spec", {}).get("holderIdentity")

    def write(self):
        return self.api.create(ref("v1", "ConfigMap", self.name, "default"), dryRun="All")

    def assert_trusted(self, replica):
        """On a new connection, under the bundle that the API server has both before and after it."""
        before = self.bundle()
        try:
            fetch(replica.url, tls=ssl.create_default_context(cadata=before))
        except ssl.SSLError:
            assert self.bundle() != before


@pytest.fixture
def site(cluster):
    return Site(cluster)


def served(replica):
    return ssl.get_server_certificate(("127.0.0.1", replica.port))


def test_certs_writes_files_that_openssl_accepts(projectgate, tmp_path):
    arguments = ["certs", "--out", tmp_path / "tls", "--tls-host", "Gate.example", "--tls-host", "0::1"]
    assert "gate.example, ::1" in projectgate(*arguments, check=True).stdout
    for check in (["-verify_hostname", "gate.example"], ["-verify_ip", "::1"]):
        run("openssl", "verify", "-x509_strict", "-purpose", "sslserver", *check, "-CAfile", "ca.crt", "tls.crt",
            cwd=tmp_path / "tls")
    key = tmp_path / "tls/tls.key"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    first = key.read_text()
    assert "exists already" in projectgate(*arguments).stderr and key.read_text() == first


@pytest.mark.parametrize("flags, cause", [
    ("", "--tls-secret, or a folder"),
    ("--out x", "--tls-host"),
    ("--out x --tls-host a,DNS:b", "neither a DNS name"),
    ("--out x --tls-host a --tls-lifetime 1y", "not a duration"),
    ("--out x --tls-host a --tls-lifetime 4000000000h", "100 years"),
    ("--out x --tls-host a --rotate", "only writes files"),
    ("--tls-secret s", "--webhook-config"),
    ("--tls-secret s --webhook-config w --tls-lifetime 30m", "six times"),
])
def test_certs_refuses_bad_usage(projectgate, tmp_path, flags, cause):
    result = projectgate("certs", *flags.split(), cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr and not list(tmp_path.iterdir())


def test_certs_makes_the_secret_once_and_rotates_on_request(projectgate, site):
    projectgate("certs", *site.flags, "--tls-host", "gate.example", check=True)
    first = site.data()
    assert sorted(first) == ["ca.crt", "format", "tls.crt", "tls.key"] and site.bundle() == first["ca.crt"]
    projectgate("certs", *site.flags, check=True)
    assert site.data() == first

    assert "switch" in projectgate("certs", *site.flags, "--rotate", check=True).stdout
    midway = site.data()
    assert sorted(set(midway) - set(first)) == ["next-step-at", "next.crt", "next.key"]
    assert midway["tls.crt"] == first["tls.crt"] and site.bundle().count("BEGIN") == 2

    done = projectgate("certs", *site.flags, "--rotate", "--wait", "--tls-overlap", "1s", check=True)
    last = site.data()
    assert sorted(last) == sorted(first) and last["tls.key"] != first["tls.key"] and "gate.example" in done.stdout
    assert site.bundle() == last["ca.crt"] and last["ca.crt"].count("BEGIN") == 1
    assert "PRIVATE" not in done.stdout + done.stderr


def test_a_mutating_configuration_gets_the_bundle_and_a_missing_one_holds_up_nothing(projectgate, site, serve):
    flag = ["--mutating-webhook-config", site.name]
    projectgate("certs", *site.flags, *flag, "--tls-host", "127.0.0.1", check=True)
    first = site.bundle()
    projectgate("certs", *site.flags, *flag, "--rotate", "--wait", "--tls-overlap", "1s", check=True)
    assert site.bundle() != first
    serve(*site.serve_flags(*flag))
    mutating = site.api.apply(site.configuration | {"kind": "MutatingWebhookConfiguration"})
    eventually(lambda: {base64.b64decode(hook["clientConfig"].get("caBundle", "")).decode()
                        for hook in site.api.get(mutating)["webhooks"]} == {site.bundle()}, "the bundle", 20)


@pytest.mark.parametrize("data, cause", [({"tls.crt": "theirs"}, "did not make"), ({"format": "2"}, "newer projectgate")])
def test_a_secret_that_is_not_ours_is_left_alone(projectgate, site, data, cause):
    site.api.apply(site.secret | {"stringData": data})
    result = projectgate("certs", *site.flags, "--tls-host", "localhost")
    assert result.returncode == 2 and cause in result.stderr and site.data() == data


def test_replicas_that_start_together_agree_and_repair_a_wiped_bundle(site, serve):
    site.api.apply(site.secret)
    replicas = [serve(*site.serve_flags(), ready=False, port=port) for port in (site.port, 0)]
    for replica in replicas:
        replica.wait_ready()
    assert {served(replica) for replica in replicas} == {site.data()["tls.crt"]}
    eventually(site.bundle)
    site.cluster.sync_webhooks()
    succeeded(site.write())

    wiped = succeeded(site.api.patch(site.configuration, {"webhooks": site.configuration["webhooks"]}))
    assert "caBundle" not in wiped["webhooks"][0]["clientConfig"]
    eventually(lambda: site.bundle() == site.data()["ca.crt"])


def test_a_deleted_secret_is_rotated_away_without_a_failed_handshake(site, serve):
    replicas = [serve(*site.serve_flags("--tls-overlap", "6s"), port=port) for port in (site.port, 0)]
    first = site.data()["tls.crt"]
    eventually(site.bundle)
    site.cluster.sync_webhooks()
    succeeded(site.api.delete(site.secret))

    def rotated():
        # pytest.fail, since `eventually` takes a failed assertion for "not yet".
        try:
            succeeded(site.write())
            for replica in replicas:
                site.assert_trusted(replica)
        except AssertionError as error:
            pytest.fail(f"{error!r}")
        data = site.data()
        return data.get("tls.crt", first) != first and "next-step-at" not in data and site.bundle() == data["ca.crt"]

    eventually(rotated, timeout=120)
    assert {served(replica) for replica in replicas} == {site.data()["tls.crt"]}
    assert sum(replica.logs().count("switched to the new") for replica in replicas) == 1


def test_the_leader_reissues_for_a_new_host(projectgate, site, serve):
    projectgate("certs", *site.flags, "--tls-host", "old.example", check=True)
    first = site.data()["tls.crt"]
    replica = serve(*site.serve_flags("--tls-overlap", "20s"))
    eventually(lambda: served(replica) != first)
    site.assert_trusted(replica)


def clock_ahead(hours):
    """The environment of a process whose wall clock is ahead."""
    require_programs("faketime")
    library = run("faketime", "now", "printenv", "LD_PRELOAD").stdout.strip()
    return {"LD_PRELOAD": library.replace("libfaketime.", "libfaketimeMT."), "FAKETIME": f"+{hours}h",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


@pytest.mark.parametrize("hours", [5, 48], ids=["past the renewal", "past the expiry"])
def test_a_clock_that_is_ahead_changes_no_certificate(projectgate, site, tmp_path, hours):
    if is_sanitized():
        pytest.skip("libfaketime and a sanitizer replace the same functions")
    flags = ["certs", *site.flags, "--tls-host", "127.0.0.1", "--tls-lifetime", "6h"]
    projectgate(*flags, check=True)
    first = site.data()
    projectgate(*flags, env=clock_ahead(hours), check=True)
    assert site.data() == first

    projectgate(*flags, "--rotate", env=clock_ahead(hours), check=True)
    (tmp_path / "ca.crt").write_text(site.bundle())
    run("openssl", "verify", "-trusted", tmp_path / "ca.crt", stdin=site.data()["next.crt"])


def test_a_certificate_that_is_not_valid_yet_is_replaced(site, serve, tmp_path):
    early = make_certificate(tmp_path, env=clock_ahead(48))
    certificate = early.cert.read_text()
    site.api.apply(site.secret | {"stringData": {
        "format": "1", "ca.crt": certificate, "tls.crt": certificate, "tls.key": early.key.read_text()}})
    replica = serve(*site.serve_flags(), port=site.port, ready=False)
    replica.wait_until(lambda: replica.ops("/readyz").ok, "/readyz", 30)
    eventually(site.bundle)
    site.cluster.sync_webhooks()
    succeeded(site.write())


def test_the_lease_has_one_holder_and_is_handed_over_on_shutdown(site, serve):
    first = serve(*site.serve_flags())
    holder = eventually(site.holder)
    second = serve(*site.serve_flags())
    renewed = site.api.get(site.lease)["spec"]["renewTime"]
    eventually(lambda: site.api.get(site.lease)["spec"]["renewTime"] != renewed)
    assert site.holder() == holder and "became the leader" not in second.logs()
    assert first.stop() == 0
    eventually(lambda: site.holder() not in (None, holder) and "became the leader" in second.logs())
    assert second.stop() == 0
    eventually(lambda: site.holder() is None)


def test_a_silent_holder_is_replaced_after_its_term(site, serve):
    site.api.apply(site.lease | {"spec": {"holderIdentity": "crashed", "leaseDurationSeconds": 1}})
    serve(*site.serve_flags())
    eventually(lambda: site.holder() != "crashed")
