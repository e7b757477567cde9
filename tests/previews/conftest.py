import pytest

from harness.argocd import ArgoCD
from harness.cluster import Cluster

NO_DELAYS = {"ARGOCD_SYNC_WAVE_DELAY": "0"}


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="package")
def argocd(cluster, tmp_path_factory):
    """With logins and TLS; `request` and `shell` act as the administrator."""
    with ArgoCD(cluster, tmp_path_factory.mktemp("argocd"), auth=True, tls=True, env=NO_DELAYS) as running:
        running.log_in()
        yield running
