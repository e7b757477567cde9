"""A real etcd and kube-apiserver with RBAC. There are no nodes and no controllers."""

import base64
import json
import secrets
import ssl
import subprocess
from pathlib import Path
from typing import Any, Sequence

from harness.api import Api, ref, succeeded
from harness.certificate import make_certificate
from harness.network import free_port
from harness.programs import Process, require_programs, run
from harness.waiting import eventually

# On loopback, so that a test can listen on the address of a Service.
SERVICE_ADDRESSES = "127.96.0.0/16"
RBAC = "rbac.authorization.k8s.io/v1"
WEBHOOKS = ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")


class Cluster:
    """Runs inside a `with`. `api` and `kubeconfig` are an administrator's."""

    def __init__(self, directory: Path, apiserver_flags: Sequence[str] = ()):
        require_programs("etcd", "kube-apiserver", "kubectl", "openssl")
        self.directory = directory
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self.apiserver_flags = list(apiserver_flags)
        self.certificate = make_certificate(directory, "apiserver")
        self.api = Api(self.url, ssl.create_default_context(cafile=self.certificate.cert), secrets.token_hex(16))
        self.kubeconfig = self.write_kubeconfig("admin", self.api.token)
        (directory / "tokens.csv").write_text(f"{self.api.token},admin,admin,system:masters\n")
        run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", directory / "accounts.key")
        self.etcd = self.apiserver = None

    def __enter__(self) -> "Cluster":
        peer = f"http://127.0.0.1:{free_port()}"
        self.etcd = Process(
            ["etcd", "--data-dir", self.directory / "etcd", "--unsafe-no-fsync", "--initial-cluster", f"default={peer}",
             "--listen-client-urls", self.etcd_url, "--advertise-client-urls", self.etcd_url,
             "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer], self.directory / "etcd.log")
        try:
            self.start_apiserver()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        for process in filter(None, [self.apiserver, self.etcd]):
            process.kill()
        run("rm", "-rf", self.directory / "etcd")  # its preallocated logs take over 100 MB

    def start_apiserver(self) -> None:
        key = self.directory / "accounts.key"
        self.apiserver = Process(
            ["kube-apiserver", "--etcd-servers", self.etcd_url, "--secure-port", self.port,
             "--tls-cert-file", self.certificate.cert, "--tls-private-key-file", self.certificate.key,
             "--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
             "--service-cluster-ip-range", SERVICE_ADDRESSES, "--authorization-mode", "RBAC",
             "--token-auth-file", self.directory / "tokens.csv", "--service-account-issuer", self.url,
             "--service-account-key-file", key, "--service-account-signing-key-file", key, *self.apiserver_flags],
            self.directory / "kube-apiserver.log", env={"GOGC": "400"})
        self.apiserver.wait_until(
            lambda: self.api.request("GET", "/readyz").ok and self.api.request("GET", "/api/v1/namespaces/default").ok,
            "the API server")

    def stop_apiserver(self) -> None:
        self.apiserver.kill()

    def restart_apiserver(self) -> None:
        self.stop_apiserver()
        self.start_apiserver()

    def kubectl(self, *arguments: Any, **options: Any) -> subprocess.CompletedProcess[str]:
        """Takes the options of `run`."""
        cache = self.directory / "kubectl-cache"
        return run("kubectl", "--kubeconfig", self.kubeconfig, "--cache-dir", cache, *arguments, **options)

    def write_kubeconfig(self, name: str, token: str, namespace: str = "default") -> Path:
        path = self.directory / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": name, "namespace": namespace}}],
            "users": [{"name": name, "user": {"token": token}}],
            "clusters": [{"name": "test", "cluster": {
                "server": self.url, "certificate-authority": str(self.certificate.cert)}}]}))
        return path

    def token(self, namespace: str, account: str) -> str:
        """Of a ServiceAccount that exists."""
        path = self.api.path(ref("v1", "ServiceAccount", account, namespace), "token")
        return succeeded(self.api.request("POST", path, {"spec": {"expirationSeconds": 8 * 3600}}))["status"]["token"]

    def service_account(self, namespace: str, account: str, cluster_role: str = "") -> Path:
        """Makes the ServiceAccount if need be, and returns a kubeconfig with its token."""
        name = f"{namespace}.{account}"
        if not self.api.get(ref("v1", "ServiceAccount", account, namespace)):
            self.api.apply(ref("v1", "ServiceAccount", account, namespace))
        if cluster_role:
            self.api.apply(ref(RBAC, "ClusterRoleBinding", f"{name}.{cluster_role}",
                               roleRef={"kind": "ClusterRole", "name": cluster_role},
                               subjects=[{"kind": "ServiceAccount", "name": account, "namespace": namespace}]))
        return self.write_kubeconfig(name, self.token(namespace, account), namespace)

    def register_webhook(self, url: str, ca: Path, name: str = "projectgate", **overrides: Any) -> dict:
        """Sends service accounts' writes to `url` (with its path), failing closed. Returns once that is in force."""
        webhook = {
            "name": "gate.projectgate.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "failurePolicy": "Fail", "timeoutSeconds": 30,
            "clientConfig": {"url": url, "caBundle": base64.b64encode(ca.read_bytes()).decode()},
            "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*/*"],
                       "operations": ["CREATE", "UPDATE", "DELETE"]}],
            "matchConditions": [{"name": "service-accounts",
                                 "expression": "request.userInfo.username.startsWith('system:serviceaccount:')"}],
            **overrides}
        registered = self.api.apply(ref(*WEBHOOKS, name, webhooks=[webhook]))
        self.sync_webhooks()
        return registered

    def sync_webhooks(self) -> None:
        """Returns once the API server acts on every earlier change to a ValidatingWebhookConfiguration.

        It learns of them in order, so it is enough to register one more, and to see that one refuse a write.
        """
        name = f"marker-{secrets.token_hex(4)}"
        probe = ref("v1", "ConfigMap", name, "default")
        marker = self.api.apply(ref(*WEBHOOKS, name, webhooks=[{
            "name": "marker.projectgate.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
            "clientConfig": {"url": f"https://127.0.0.1:{free_port()}"},
            "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": ["*"]}],
            "matchConditions": [{"name": "probe", "expression": f"request.name == '{name}'"}]}]))
        eventually(lambda: "marker.projectgate.dev" in self.api.create(probe, dryRun="All").text, "webhooks to load")
        succeeded(self.api.delete(marker))
