import pytest

from harness.argocd import ArgoCD
from harness.chart import NAMESPACE, Release
from harness.cluster import Cluster
from harness.git import Repository
from harness.tenancy import App
from harness.waiting import eventually

pytest.register_assert_rewrite("whole_syncs.gate")

from whole_syncs.gate import Gate, documented  # noqa: E402
from whole_syncs.projects import PROJECTS  # noqa: E402

NO_DELAYS = {"ARGOCD_SYNC_WAVE_DELAY": "0", "ARGOCD_APPLICATION_CONTROLLER_SELF_HEAL_TIMEOUT_SECONDS": "1"}
# Argo CD's own check fails a sync that looks at a new CRD in the instant before it is established. And no controller
# runs that would make the others healthy.
SETTINGS = {f"resource.customizations.health.{kind}": 'return {status = "Healthy"}'
            for kind in ("apiextensions.k8s.io_CustomResourceDefinition", "apps_Deployment", "Service",
                         "networking.k8s.io_Ingress", "policy_PodDisruptionBudget")}


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture(scope="package")
def argocd(cluster, tmp_path_factory):
    """With logins and TLS. The install page's own commands make projectgate's account and Secret."""
    directory = tmp_path_factory.mktemp("argocd")
    with ArgoCD(cluster, directory, auth=True, tls=True, settings=SETTINGS, env=NO_DELAYS) as running:
        running.shell(documented("install", "Make an Argo CD account"))
        running.log_in()
        cluster.api.namespaces(NAMESPACE)
        eventually(lambda: running.request("GET", "/api/v1/account/projectgate").ok, "the account")
        running.shell(documented("install", "Store its token"))
        yield running


@pytest.fixture(scope="package")
def installed(cluster, argocd, tmp_path_factory):
    with Release(cluster, tmp_path_factory.mktemp("release")) as release:
        gate = Gate(release, argocd).run()
        cluster.api.apply(*PROJECTS)
        yield gate


@pytest.fixture
def gate(installed):
    """Two replicas with plans. Every sync of the test must have had one."""
    unplanned = installed.run().metric("unplanned_syncs_total")
    yield installed
    assert installed.metric("unplanned_syncs_total") == unplanned, installed.logs()


@pytest.fixture
def deploy(cluster, argocd, installed, tmp_path_factory):
    """Takes App's arguments. The destination is a new namespace, PROJECT-NAME, unless `namespace` names one."""
    apps = []

    def make(name, project, manifests, *options, namespace="", **spec):
        if not namespace:
            namespace = f"{project}-{name}"
            cluster.api.namespaces(namespace)
        repository = Repository(tmp_path_factory.mktemp("git"))
        app = App(argocd, repository, name, project, manifests, options, namespace=namespace, **spec)
        apps.append(app)
        return app
    yield make
    for app in apps:
        app.forget()
