"""Fixtures over tests/harness/. A test module has a cluster of its own, shared by its tests."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness.argocd import ArgoCD, install_argocd_crds  # noqa: E402
from harness.binary import BINARY, Webhook, run_projectgate  # noqa: E402
from harness.certificate import make_certificate  # noqa: E402
from harness.chart import Release  # noqa: E402
from harness.check import Check  # noqa: E402
from harness.cluster import Cluster  # noqa: E402
from harness.git import Repository  # noqa: E402


def pytest_configure():
    tools = Path(os.environ.get("PROJECTGATE_TOOLS", Path.home() / ".cache/projectgate/tools"))
    os.environ["PATH"] = f"{tools / 'bin'}{os.pathsep}{os.environ['PATH']}"
    # No test may find the developer's own cluster, or send loopback traffic to a proxy.
    os.environ["KUBECONFIG"] = os.devnull
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("KUBERNETES_SERVICE_", "HELM_KUBE")):
            del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker("cluster")


@pytest.fixture(scope="session")
def projectgate():
    """projectgate("check", "-p", path, stdin=..., env=..., cwd=...) returns the CompletedProcess."""
    if not BINARY.exists():
        pytest.fail(f"{BINARY} is missing: run `make build`, or set PROJECTGATE", pytrace=False)
    return run_projectgate


@pytest.fixture
def check(projectgate, tmp_path):
    """check(policies, manifests, *flags) returns the CompletedProcess of `projectgate check -o json`."""
    return Check(tmp_path)


def _webhook_starter(tmp_path_factory):
    with ExitStack() as running:
        def start(*arguments, env=None, port=0, ready=True):
            log = tmp_path_factory.mktemp("serve") / "serve.log"
            webhook = running.enter_context(Webhook(arguments, log, env, port))
            if ready:
                webhook.wait_ready()
            return webhook
        yield start


@pytest.fixture
def serve(projectgate, tmp_path_factory):
    """serve("-p", path) returns a ready Webhook, which is stopped after the test."""
    yield from _webhook_starter(tmp_path_factory)


@pytest.fixture(scope="module")
def module_serve(projectgate, tmp_path_factory):
    yield from _webhook_starter(tmp_path_factory)


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("certificate"))


@pytest.fixture(scope="module")
def cluster(request, tmp_path_factory):
    """Has Argo CD's CRDs and namespace. A module may set APISERVER_FLAGS."""
    with Cluster(tmp_path_factory.mktemp("cluster"), getattr(request.module, "APISERVER_FLAGS", ())) as running:
        install_argocd_crds(running)
        yield running


@pytest.fixture(scope="module")
def argocd(request, cluster, tmp_path_factory):
    """A module may set ARGOCD_OPTIONS to keyword arguments of ArgoCD."""
    with ArgoCD(cluster, tmp_path_factory.mktemp("argocd"), **getattr(request.module, "ARGOCD_OPTIONS", {})) as running:
        yield running


@pytest.fixture(scope="module")
def release(request, cluster, tmp_path_factory):
    """The chart, installed, with no replica started. A module may set CHART_VALUES."""
    with Release(cluster, tmp_path_factory.mktemp("release")) as installed:
        installed.install(getattr(request.module, "CHART_VALUES", {}))
        yield installed


@pytest.fixture
def repository(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("repository"))
