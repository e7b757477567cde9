"""Manifests for the tests of `suggest`."""

from harness.api import ref

RESTRICTED = {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]},
              "seccompProfile": {"type": "RuntimeDefault"}}
GATEWAY_API = "gateway.networking.k8s.io/v1"


def workload(kind="Deployment", image="ghcr.io/acme/web:1", name="web", namespace="shop", **container):
    pod = {"containers": [{"name": "main", "image": image, **container}]}
    if kind == "Pod":
        return ref("v1", kind, name, namespace, spec=pod)
    if kind in ("Job", "CronJob"):
        job = {"template": {"spec": {**pod, "restartPolicy": "Never"}}}
        spec = job if kind == "Job" else {"schedule": "@daily", "jobTemplate": {"spec": job}}
        return ref("batch/v1", kind, name, namespace, spec=spec)
    return ref("apps/v1", kind, name, namespace, spec={
        "selector": {"matchLabels": {"app": "web"}}, "template": {"metadata": {"labels": {"app": "web"}}, "spec": pod}})


def route(*hosts, kind="Ingress", name="web", namespace="shop"):
    if kind == "Ingress":
        return ref("networking.k8s.io/v1", kind, name, namespace, spec={"rules": [{"host": host} for host in hosts]})
    return ref(GATEWAY_API, kind, name, namespace, spec={"hostnames": list(hosts)})


def crd(group, kind="Widget", scope="Namespaced"):
    plural = kind.lower() + "s"
    return ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
        "group": group, "scope": scope, "names": {"plural": plural, "kind": kind},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}]})


def with_metadata(obj, **fields):
    """A field that is None is removed."""
    return {**obj, "metadata": {key: value for key, value in {**obj["metadata"], **fields}.items() if value is not None}}


def hook(obj, phase="PreSync"):
    return with_metadata(obj, annotations={"argocd.argoproj.io/hook": phase})
