import shutil
import ssl

import pytest

from harness.certificate import Certificate, make_certificate
from harness.programs import run
from harness.tenants import config_map_review, replace_file, tenant
from harness.waiting import eventually

LISTEN = ["--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"]
MISSPELT = """apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a, namespace: argocd}
spec:
  namespaceResourceWhitelist:
    - group: ""
      kind: ConfigMap
      validations: [{jq: "false"}]
"""


def requiring(level):
    return tenant("team-a", f'.data.level == "{level}"')


def accepted_levels(webhook):
    return [level for level in ("info", "debug") if webhook.review(config_map_review("team-a", level=level))["allowed"]]


def serves(webhook, certificate):
    return ssl.get_server_certificate(("127.0.0.1", webhook.port)) == certificate.cert.read_text()


def install(certificate, target):
    shutil.copy(certificate.cert, target.cert)
    shutil.copy(certificate.key, target.key)


def make_expired(folder):
    made = make_certificate(folder, "expired")
    run("openssl", "x509", "-in", made.cert, "-key", made.key, "-days", "-1", "-out", folder / "past.crt")
    return Certificate(folder / "past.crt", made.key)


def swap_mount(mount, version):
    """As the kubelet updates a ConfigMap or Secret volume: each file is a link through ..data."""
    (mount / "..next").symlink_to(version.name)
    (mount / "..next").replace(mount / "..data")
    for file in version.iterdir():
        if not (mount / file.name).is_symlink():
            (mount / file.name).symlink_to(f"..data/{file.name}")


@pytest.fixture
def policies(tmp_path):
    (tmp_path / "policies").mkdir()
    return replace_file(tmp_path / "policies/team-a.yaml", requiring("info"))


def test_a_bad_policy_file_stops_the_start(projectgate, policies):
    result = projectgate("serve", "-p", replace_file(policies, MISSPELT), *LISTEN)
    assert result.returncode == 2 and "team-a.yaml:8" in result.stderr and "validations" in result.stderr


def test_files_without_a_project_stop_the_start(projectgate, policies):
    result = projectgate("serve", "-p", replace_file(policies, "# nothing\n"), *LISTEN)
    assert result.returncode == 2 and "no AppProject" in result.stderr


def test_policies_reload_and_the_last_good_ones_stay(serve, policies):
    webhook = serve("-p", policies)
    for damage, cause in [(lambda: policies.write_text(MISSPELT), "team-a.yaml:8"),
                          (lambda: policies.write_text(""), "no AppProject"), (policies.unlink, "No such file")]:
        damage()
        eventually(lambda: cause in webhook.logs(), cause)
        assert accepted_levels(webhook) == ["info"] and webhook.ops("/readyz").ok
    replace_file(policies, requiring("debug"))
    eventually(lambda: accepted_levels(webhook) == ["debug"])


def test_files_may_come_and_go_in_a_folder(serve, policies):
    webhook = serve("-p", policies.parent)
    added = replace_file(policies.with_name("team-b.yaml"), tenant("team-b"))
    eventually(lambda: webhook.review(config_map_review("team-b"))["allowed"])
    added.unlink()
    eventually(lambda: not webhook.review(config_map_review("team-b"))["allowed"])


def test_a_mounted_volume_is_seen_to_be_swapped(serve, tmp_path):
    versions = {}
    for level in ("info", "debug"):
        (folder := tmp_path / f"..{level}").mkdir()
        replace_file(folder / "team-a.yaml", requiring(level))
        versions[level] = make_certificate(folder)
    swap_mount(tmp_path, tmp_path / "..info")
    webhook = serve("-p", tmp_path, "--tls-cert", tmp_path / "tls.crt", "--tls-key", tmp_path / "tls.key")
    assert accepted_levels(webhook) == ["info"] and serves(webhook, versions["info"])
    swap_mount(tmp_path, tmp_path / "..debug")
    eventually(lambda: accepted_levels(webhook) == ["debug"] and serves(webhook, versions["debug"]))


def test_the_last_good_certificate_stays(serve, policies, tmp_path):
    first, second, live = (make_certificate(tmp_path, name) for name in ("first", "second", "live"))
    install(first, live)
    webhook = serve("-p", policies, *live.flags)
    for bad, cause in [(Certificate(second.cert, first.key), "does not belong"),
                       (Certificate(policies, first.key), "not PEM"), (make_expired(tmp_path), "expired at")]:
        install(bad, live)
        eventually(lambda: cause in webhook.logs(), cause)
        assert serves(webhook, first)
    install(second, live)
    eventually(lambda: serves(webhook, second))


def test_an_expired_certificate_means_unready_until_it_is_renewed(serve, policies, tmp_path, certificate):
    live = make_expired(tmp_path)
    webhook = serve("-p", policies, *live.flags, ready=False)
    eventually(lambda: "certificate expired" in webhook.ops("/readyz").text)
    assert webhook.ops("/readyz").status == 503
    install(certificate, live)
    webhook.wait_ready()


def test_pem_files_saved_on_windows_work_and_the_chain_is_sent(serve, policies, tmp_path, certificate):
    live, issuer = Certificate(tmp_path / "live.crt", tmp_path / "live.key"), make_certificate(tmp_path, "issuer")
    live.cert.write_text(certificate.cert.read_text() + issuer.cert.read_text(), "utf-8-sig", newline="\r\n")
    live.key.write_text(certificate.key.read_text(), "utf-8-sig", newline="\r\n")
    webhook = serve("-p", policies, *live.flags)
    shown = run("openssl", "s_client", "-showcerts", "-connect", f"127.0.0.1:{webhook.port}", check=False).stdout
    assert certificate.cert.read_text() in shown and issuer.cert.read_text() in shown
