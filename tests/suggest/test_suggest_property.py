"""What `suggest` was given passes its policy, and nothing does that adds to it. PROJECTGATE_SUGGEST_SEEDS runs more."""

import os
import random

import pytest
import yaml
from tenant_objects import RESTRICTED, crd, hook, route, with_metadata, workload

from harness.api import ref
from harness.argocd import app_project
from harness.check import results_of

# Each pair is what a tenant may use, and a stranger that a careless policy for it would allow too.
IMAGES = [("ghcr.io/acme/web", "ghcr.io/acme-evil/web"), ("nginx", "evil/nginx"), ("reg:5000/app", "reg:5000/other"),
          ("Quay.io/a/b/c", "quay.io/a/c"), ("gcr.io/x/y", "gcr.io.evil.example/x/y"), ("*.io/*/web", "evil.io/any/web"),
          ("r.example/{project}/web", "r.example/shop/web"), ("s.example/{a,b}/web", "s.example/a/web"),
          ("t.example/[a-z]?/web", "t.example/ab/web"), ('u.example/"\\(1)\n- "*"/web', "u.example/1/web")]
HOSTS = [("shop.example.com", "myshop.example.com"), ("*.apps.example.org", "example.org"), ("A.Example.net.", "b.example.net"),
         ("", "any.example"), ("{project}.example.io", "shop.example.io"), ("a*.example.dev", "ab.example.dev"),
         ("x\n  - example.edu #", "example.edu")]
GROUPS = [("acme.example", "sub.acme.example"), ("*.example", "any.example"), ('x.example") or (true', "x.example")]
NAMESPACES = [("shop", "shop-2"), ("no", "false"), ("0123", "83"), ("te*", "team"), ("a, b]\u2028#", "a"),
              ("{namespace}", "other")]
KINDS = [(("v1", "ConfigMap"), ("v1", "Secret")), (("v1", "Service"), ("serving.knative.dev/v1", "Service")),
         (("odd.example/v1", "T*"), ("odd.example/v1", "Thing")), (("?dd.example/v1", "Gizmo"), ("odd.example/v1", "Gizmo")),
         (("rbac.authorization.k8s.io/v1", "ClusterRole"), ("rbac.authorization.k8s.io/v1", "Role")),
         (("scheduling.k8s.io/v1", "PriorityClass"), ("storage.k8s.io/v1", "StorageClass"))]
WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod"]
CONTAINERS = [{}, {"securityContext": RESTRICTED}, {"securityContext": {"privileged": True}},
              {"resources": {"limits": {"memory": "1Gi"}}}]


def generate(rng):
    """The objects of a project, and others that each differ from them in one way."""
    def some(pairs, least=0):
        return rng.sample(pairs, rng.randint(least, len(pairs) - 1))

    given, added = [], []
    for index, (name, stranger) in enumerate(some(NAMESPACES, 1)):
        given.append(ref("v1", "ServiceAccount", f"s{index}", name))
        added.append(ref("v1", "ServiceAccount", "stranger", stranger))
        if rng.random() < 0.3 and not {",", "{"} & set(name):  # lint refuses an entry with these
            given.append(ref("v1", "Namespace", name))
        added.append(ref("v1", "Namespace", stranger))
    home = given[0]["metadata"]["namespace"]
    for kind, stranger in some(KINDS):
        given.append(ref(*kind, "one", home))
        added.append(ref(*stranger, "one", home))

    container, kinds = rng.choice(CONTAINERS), rng.sample(WORKLOADS, 2)
    for index, (image, stranger) in enumerate(some(IMAGES)):
        kind, version = rng.choice(kinds), rng.choice([":1", ":1", "", "@sha256:" + "0" * 64])
        obj = workload(kind, image + version, f"w{index}\n#", home, **container)
        given.append(hook(with_metadata(obj, name=None, generateName="hook-")) if rng.random() < 0.3 else obj)
        added.append(workload(kind, stranger + version, "stranger", home, **container))
        added += [workload(other, image + version, "stranger", home, **container) for other in WORKLOADS if other not in kinds]
    for index, (host, stranger) in enumerate(some(HOSTS[:rng.choice([3, len(HOSTS)])])):
        kind = rng.choice(["Ingress", "HTTPRoute"])
        given.append(route(host, kind=kind, name=f"r{index}", namespace=home))
        added.append(route(host, stranger, kind=kind, name=f"r{index}", namespace=home))
    for group, stranger in some(GROUPS):
        given.append(crd(group))
        added.append(crd(stranger))
    added += [workload(kinds[0], "new.example/a/b:1", "new", home, **container), route("new.example", namespace=home),
              crd("new.example")]
    rng.shuffle(given)
    return given, added


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROJECTGATE_SUGGEST_SEEDS", 6))))
def test_what_was_given_passes_and_what_is_added_does_not(projectgate, check, seed):
    given, added = generate(random.Random(seed))
    policy = projectgate("suggest", "--project", "shop", "-", stdin=yaml.safe_dump_all(given), check=True).stdout
    assert yaml.safe_load(policy)["spec"]["projects"] == ["shop"]
    projectgate("lint", "--strict", "-p", "-", stdin=policy, check=True)

    results = results_of(check(yaml.safe_dump(app_project("shop")) + "---\n" + policy, given + added))
    assert len(results) == len(given + added)
    assert [result for result in results[:len(given)] if result["findings"]] == [], policy
    assert [obj for obj, result in zip(added, results[len(given):]) if result["allowed"]] == [], policy
    assert {finding["outcome"] for result in results for finding in result["findings"]} == {"fail"}
