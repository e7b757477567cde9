"""What release 0.1 stored still opens.

Its binary made the files in release-0.1/ on a real API server, and passes the suite there. The folder beside them is its
chart. Never edit any of them.
The Secret's private keys are blanked.
"""

import base64
import hashlib
import json
import re
import ssl
from pathlib import Path

import pytest
import yaml

from harness.api import ref, succeeded
from harness.binary import Daemon, admission_review
from harness.chart import POLICY_CRD
from harness.cluster import WEBHOOKS
from harness.network import fetch, free_port
from harness.programs import run
from harness.tenants import tracked
from harness.waiting import eventually

STORED = Path(__file__).parent / "release-0.1"


def stored(name, kind):
    return [each for each in yaml.safe_load_all((STORED / name).read_text()) if each["kind"] == kind]


@pytest.fixture(scope="module")
def policies(cluster):
    cluster.api.apply(POLICY_CRD.read_text())
    cluster.api.namespaces("team-a")
    cluster.api.apply(*stored("policies.yaml", "AppProject"))
    for policy in stored("policies.yaml", "ProjectPolicy"):
        created = succeeded(cluster.api.create(policy, fieldValidation="Strict"))
        assert created["spec"] == policy["spec"]
        succeeded(cluster.api.replace(created | {"status": policy["status"]}, "status", fieldValidation="Strict"))
    cluster.api.apply(*stored("refresher.yaml", "Application"))


def test_its_suite_passes_on_its_policies(projectgate):
    assert "11 passed, 0 failed" in projectgate("test", STORED, check=True).stdout


def test_its_policies_are_enforced_from_the_cluster(cluster, policies, serve):
    webhook = serve("--kubeconfig", cluster.kubeconfig)
    assert [webhook.metric("projectgate_policies", kind="ProjectPolicy", state=state) for state in ("ok", "broken")] == [2, 0]
    balancer = tracked(ref("v1", "Service", "web", "team-a", spec={"type": "LoadBalancer"}), "same")
    assert "Use an Ingress." in webhook.review(admission_review(balancer))["status"]["message"]


def with_new_keys(folder, ca, certificate):
    """The CA, the certificate that it signed, and that one's key. Only their keys and dates are new."""
    (folder / "ca.crt").write_text(ca)
    (folder / "tls.crt").write_text(certificate)

    def openssl(words):
        return run("openssl", *words.split(), cwd=folder).stdout
    for name in ("ca", "tls"):
        openssl(f"genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out {name}.key")
    openssl("x509 -in tls.crt -x509toreq -signkey tls.key -copy_extensions copy -out tls.csr")
    openssl("x509 -in ca.crt -signkey ca.key -days 365 -out new-ca.crt")
    signed = openssl("x509 -req -in tls.csr -copy_extensions copy -CA new-ca.crt -CAkey ca.key -set_serial 1 -days 365")
    return (folder / "new-ca.crt").read_text(), signed, (folder / "tls.key").read_text()


def test_the_rotation_that_it_began_is_carried_on(cluster, serve, tmp_path):
    [secret] = stored("certificate-secret.yaml", "Secret")
    data = secret["stringData"]
    authorities, data["ca.crt"] = re.findall(r"-----BEGIN.*?-----END CERTIFICATE-----\n", data["ca.crt"], re.DOTALL), ""
    for name, ca in zip(["tls", "next"], authorities, strict=True):
        ca, data[f"{name}.crt"], data[f"{name}.key"] = with_new_keys(tmp_path, ca, data[f"{name}.crt"])
        data["ca.crt"] += ca
    cluster.api.apply(secret, ref(*WEBHOOKS, "projectgate", webhooks=[{
        "name": "unused.projectgate.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"url": f"https://127.0.0.1:{free_port()}"}}]))

    replica = serve("--kubeconfig", cluster.kubeconfig, "--tls-secret", "projectgate-tls", "--tls-host", "127.0.0.1",
                    "--webhook-config", "projectgate", "--lease", "rotation")
    eventually(lambda: ssl.get_server_certificate(("127.0.0.1", replica.port)) == data["next.crt"], "the switch")
    assert base64.b64decode(cluster.api.get(secret)["data"]["ca.crt"]).decode() == data["ca.crt"]
    fetch(replica.url, tls=ssl.create_default_context(cadata=data["ca.crt"]))


def digest_of_same(secret):
    """What 0.1 keeps for the Application `same`."""
    version = "{uid}/{resourceVersion}".format(**secret["metadata"])
    return hashlib.sha256(f"Secret team-a/db-one {version}\nConfigMap team-a/settings missing\n"
                          "ConfigMap other/settings unwatched\nSecret other/theirs refused\n".encode()).hexdigest()[:16]


def test_its_refresher_state_spares_the_application_whose_secret_is_unchanged(cluster, policies, tmp_path):
    [state], [first, _] = stored("refresher.yaml", "ConfigMap"), stored("refresher.yaml", "Secret")
    # No API server takes a uid or a resourceVersion from us, so one digest is made again for the Secret's new ones.
    assert state["data"]["argocd_same"] == digest_of_same(first)
    state["data"]["argocd_same"] = digest_of_same(cluster.api.apply(ref("v1", "Secret", "db-one", "team-a")))
    cluster.api.apply(state, ref("v1", "Secret", "db-two", "team-a"))

    with Daemon(["refresh", "--kubeconfig", cluster.kubeconfig, "--namespace", "team-a", "--own-namespace", "default",
                 "--ops-listen", "127.0.0.1:0"], tmp_path / "refresh.log") as refresher:
        eventually(lambda: cluster.api.get(state)["data"] != state["data"], "the first round")
    lines = map(json.loads, refresher.logs().splitlines())
    assert [line["application"] for line in lines if line["msg"] == "refreshed"] == ["changed"]
