"""A repository with many Applications, for the tests and the benchmark of `diff --repo`."""

import yaml

from harness.api import ref
from harness.argocd import IN_CLUSTER
from harness.chart import project_policy
from previews import DEPLOYMENT, chart

WEB_TEMPLATE = yaml.safe_dump(DEPLOYMENT).replace("replicas: 1", "replicas: {{ .Values.replicas }}")


def few_replicas(project="team"):
    return project_policy(project, require=[{"group": "apps", "kind": "Deployment", "validation": [
        {"name": "few-replicas", "jq": ".spec.replicas <= 3"}]}])


def web_chart(folder, replicas=1):
    return chart(folder, WEB_TEMPLATE, f"replicas: {replicas}\n")


def application_set(name, url, generator, project="team", path="{{path}}", generated="{{path.basename}}"):
    return ref("argoproj.io/v1alpha1", "ApplicationSet", name, "argocd", spec={
        "generators": [generator],
        "template": {"metadata": {"name": generated}, "spec": {
            "project": project, "source": {"repoURL": url, "path": path, "targetRevision": "HEAD"},
            "destination": {"server": IN_CLUSTER, "namespace": "team"}}}})


def git_generator(url, kind, pattern):
    return {"git": {"repoURL": url, "revision": "HEAD", kind: [{"path": pattern}]}}


def propose(repository, files, branch="pr"):
    """Puts one commit on top of main, on a branch of its own."""
    repository.git("checkout", "--quiet", "-B", branch, "main")
    repository.commit(files)
    repository.git("checkout", "--quiet", "main")
