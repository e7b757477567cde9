"""What a plugin sidecar needs: the RBAC of plugins/, and Argo CD's plugin server."""

import base64
import os
from pathlib import Path

import yaml

from harness import ROOT
from harness.api import ref
from harness.argocd import REPO_SERVER, ArgoCD
from harness.binary import BINARY
from harness.cluster import Cluster
from harness.programs import Process


def secret(namespace: str, name: str, /, **values: str) -> dict:
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    return ref("v1", "Secret", name, namespace, data=data)


def grant_sidecar(cluster: Cluster, *namespaces: str) -> Path:
    """The kubeconfig of an account with only the shipped rights. The harness gives the real repo server's all."""
    account = "plugin-sidecar"
    kubeconfig = cluster.service_account("argocd", account)
    cluster.api.apply((ROOT / "plugins/rbac.yaml").read_text().replace(f"name: {REPO_SERVER}", f"name: {account}"))
    for namespace in namespaces:
        cluster.api.apply(ref("rbac.authorization.k8s.io/v1", "RoleBinding", "sidecar", namespace,
                              roleRef={"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole",
                                       "name": "projectgate-plugin-env"},
                              subjects=[{"kind": "ServiceAccount", "name": account, "namespace": "argocd"}]))
    return kubeconfig


def start_plugin_server(argocd: ArgoCD, definition: str, kubeconfig: Path) -> None:
    """Serves a ConfigManagementPlugin until Argo CD stops."""
    name = yaml.safe_load(definition)["metadata"]["name"]
    folder = argocd.directory / name
    (folder / "tmp").mkdir(parents=True)
    (folder / "plugin.yaml").write_text(definition)
    server = argocd.processes[name] = Process(["argocd", "--config-dir-path", folder], folder / "server.log", {
        **argocd.env, "ARGOCD_BINARY_NAME": "argocd-cmp-server", "KUBECONFIG": kubeconfig, "TMPDIR": folder / "tmp",
        "PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"})
    server.wait_until((argocd.plugin_dir / f"{name}.sock").exists, name)
