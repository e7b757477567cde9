"""What `make release` makes of the build under test."""

import json
import re
import shutil
import socket
import tarfile
import threading

import pytest
import yaml

from harness import ROOT
from harness.binary import BINARY, is_sanitized
from harness.certificate import make_certificate
from harness.chart import CHART
from harness.network import has_loopback_only
from harness.programs import require_programs, run, unavailable
from harness.tls_server import QuietHandler, TlsServer

VERSION = yaml.safe_load((CHART / "Chart.yaml").read_text())["version"]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    if is_sanitized():
        pytest.skip("a release has no sanitizer")
    if not BINARY.with_name("CPackConfig.cmake").exists():
        unavailable("a release links conda-forge's libjq")
    require_programs("umoci", "helm")
    folder = tmp_path_factory.mktemp("dist")
    made = run(ROOT / "scripts/release.sh", BINARY.parent, folder, timeout=600)
    if "NOT checked" in made.stderr:
        unavailable(made.stderr)
    return folder


@pytest.fixture(scope="module")
def root(dist, tmp_path_factory):
    """Holds the tarball, in a folder whose name a loader could misread, and a link to its command."""
    root = tmp_path_factory.mktemp("root")
    root.chmod(0o755)
    run("tar", "-xzf", next(dist.glob("*.tar.gz")), "-C", root, "--one-top-level=a b:c", "--strip-components=1")
    (root / "projectgate").symlink_to("a b:c/bin/projectgate")
    return root


def in_root(root, *arguments, **options):
    return run(ROOT / "scripts/release/in-root.sh", root, "65532:65532", "/projectgate", *arguments, check=False, **options)


def write_kubeconfig(path, server, **user):
    path.write_text(json.dumps({
        "current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": server}}], "users": [{"name": "a", "user": user}]}))


def test_the_files_are_there_with_their_checksums(dist):
    architecture = run("dpkg", "--print-architecture").stdout.strip()
    names = {f"projectgate-{VERSION}{end}" for end in ("-image.tar", f"-linux-{architecture}.tar.gz", ".tgz", "-sbom.cdx.json")}
    names.add(f"projectgate_{VERSION}_{architecture}.deb")
    assert {path.name for path in dist.iterdir()} == names | {"SHA256SUMS"}
    assert set(run("sha256sum", "--check", "SHA256SUMS", cwd=dist).stdout.splitlines()) == {f"{name}: OK" for name in names}


@pytest.mark.parametrize("path", ["README.md", "docs/operate/install.md", "examples/install/hub.yaml",
                                  "examples/install/fleet.yaml", "plugins/sidecar-patch.yaml"])
def test_what_users_copy_names_this_version(path):
    named = re.findall(r"(?:projectgate[-:]|IMAGE:|VERSION=|targetRevision: )(\d+\.\d+\.\d+)", (ROOT / path).read_text())
    assert set(named) == {VERSION}


def test_the_sbom_has_shared_static_and_header_only_libraries_and_the_tarball_their_licences(dist):
    names = {each["name"] for each in json.loads(next(dist.glob("*.cdx.json")).read_text())["components"]}
    assert {"glibc", "openssl", "luajit", "jq", "oniguruma", "cli11", "dtl", "nlohmann-json3", "tl-expected"} <= names
    assert not {"doctest", "rapidcheck"} & names
    with tarfile.open(next(dist.glob("*.tar.gz"))) as tarball:
        texts = {path.partition("/licenses/")[2] for path in tarball.getnames()}
    assert names - {"kubernetes"} | {"common-licenses/LGPL-2.1"} <= texts


@pytest.mark.parametrize("mebibytes, status", [(16, 0), (400, 1)])
def test_a_rule_has_its_memory_budget_without_proc(root, mebibytes, status):
    rule = {"jq": f'"x" * 1048576 * {mebibytes} | utf8bytelength > 0'}
    (root / "policy.yaml").write_text(json.dumps({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "a", "namespace": "argocd"},
        "spec": {"clusterResourceWhitelist": [{"group": "", "kind": "Namespace", "validation": [rule]}]}}))
    manifest = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}".encode("utf-16")
    result = in_root(root, "check", "-p", "/policy.yaml", "-", stdin=manifest)
    assert (result.returncode, "budget of 256 MiB" in result.stdout) == (status, status == 1), result


def test_lua_runs_in_an_empty_root(root):
    shutil.copy(ROOT / "lua/builtin/apps/Deployment/actions/testdata/running.yaml", root)
    result = in_root(root, "action", "list", "--resource", "/running.yaml")
    assert result.returncode == 0 and "restart" in result.stdout, result


def test_a_child_gets_the_environment_unchanged(root, tmp_path):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "sh",
              "args": ["-c", 'cat /proc/$$/environ /proc/$$/maps >"$0"', str(tmp_path / "seen")]}
    write_kubeconfig(tmp_path / "kubeconfig", "https://127.0.0.1:1", exec=plugin)
    run(root / "projectgate", "doctor", "--kubeconfig", tmp_path / "kubeconfig", check=False)
    seen = (tmp_path / "seen").read_text()
    assert "libc.so" in seen and "lib/projectgate" not in seen and "$ORIGIN" not in seen


def test_a_copy_of_the_command_alone_says_what_to_do(root, tmp_path):
    result = run(shutil.copy(root / "projectgate", tmp_path), "--version", check=False)
    assert result.returncode == 2 and "link to bin/projectgate" in result.stderr


def answer_with_loopback(dns):
    """Every name has the address 127.0.0.1, and no other record. An empty datagram ends it."""
    while (received := dns.recvfrom(512))[0]:
        query, client = received
        record = bytes.fromhex("c00c 0001 0001 00000000 0004 7f000001") if query.endswith(b"\0\1\0\1") else b""
        dns.sendto(query[:2] + bytes([0x81, 0x80, 0, 1, 0, bool(record), 0, 0, 0, 0]) + query[12:] + record, client)


def test_it_uses_the_systems_dns_and_root_certificates(root, tmp_path):
    if not has_loopback_only():
        unavailable("the name server needs port 53: run the tests through scripts/pytest.sh")
    asked = []

    class Handler(QuietHandler):
        def do_GET(self):
            asked.append(self.path)
            self.answer(403, b"{}", {})

    certificate = make_certificate(tmp_path, hosts="DNS:cluster.test")
    (root / "etc").mkdir()
    (root / "usr/lib/ssl").mkdir(parents=True)
    (root / "etc/resolv.conf").write_text("nameserver 127.0.0.1\n")
    (root / "etc/nsswitch.conf").write_text("hosts: files myhostname resolve [!UNAVAIL=return] dns\n")
    with socket.socket(type=socket.SOCK_DGRAM) as dns, TlsServer(certificate, Handler) as server:
        dns.bind(("127.0.0.1", 53))
        thread = threading.Thread(target=answer_with_loopback, args=[dns], daemon=True)
        thread.start()
        write_kubeconfig(root / "kubeconfig", f"https://cluster.test:{server.server_port}", token="a")
        untrusted = in_root(root, "doctor", "--kubeconfig", "/kubeconfig")
        assert not asked and "certificate" in untrusted.stdout + untrusted.stderr, untrusted
        shutil.copy(certificate.cert, root / "usr/lib/ssl/cert.pem")
        trusted = in_root(root, "doctor", "--kubeconfig", "/kubeconfig")
        assert asked, trusted
        dns.sendto(b"", dns.getsockname())
        thread.join()
