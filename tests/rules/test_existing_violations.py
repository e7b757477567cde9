"""`existingViolations: allow` goes by the fields that a rule reads, so the built-in rules must read no more than they need."""

import copy
import json

import yaml

from harness import ROOT

API_VERSION = "projectgate.dev/v1alpha1"
SETS = {spec["metadata"]["name"]: spec["spec"]
        for spec in (yaml.safe_load(path.read_text()) for path in sorted((ROOT / "rules").glob("*.rules.yaml")))}
# A rule that reads other objects is never excused.
WORKLOAD_SETS = [name for name, spec in SETS.items()
                 if any("selects" in entry for entry in spec["require"]) and "lookups" not in spec]
PARAMS = {"registries": "ghcr.io", "maxLimits": {"memory": "1Gi"}, "requiredLabels": ["team", "tier"],
          "requiredPodLabels": ["app", "version"]}

COMPLIANT = yaml.safe_load("""
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {team: a, tier: b}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web, version: v1}}
    spec:
      securityContext: {runAsNonRoot: true}
      containers:
        - &container
          name: web
          image: ghcr.io/acme/web:1
          resources: {limits: {cpu: 1, memory: 1Gi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
        - {<<: *container, name: proxy}
""")


def merged(target, patch):
    """A merge patch, in which a number picks an item of a list."""
    if not isinstance(patch, dict):
        return patch
    result = copy.copy(target or {})
    for key, value in patch.items():
        if value is None:
            del result[key]
        else:
            result[key] = merged(result[key] if isinstance(key, int) else result.get(key), value)
    return result


def template(**fields):
    return {"spec": {"template": fields}}


def pod(**fields):
    return template(spec=fields)


def container(number=0, **fields):
    return pod(containers={number: fields})


def in_each_container(**fields):
    return container(0, **fields), container(1, **fields)


def context(**fields):
    return in_each_container(securityContext=fields)


def volume(**source):
    return pod(volumes=[{"name": "data", **source}])


# For each rule, a change that breaks it, and one more that breaks it anew.
VIOLATIONS = {
    "image-registry": (container(image="old.example/web:1"), container(image="miner.example/web:1")),
    "image-pinned": in_each_container(image="ghcr.io/acme/web"),
    "limits-set": in_each_container(resources={"limits": {"cpu": None}}),
    "limits-within-maximum": [container(resources={"limits": {"memory": size}}) for size in ["2Gi", "64Gi"]],
    "labels-set": [{"metadata": {"labels": {key: None}}} for key in ["team", "tier"]],
    "pod-labels-set": [template(metadata={"labels": {key: None}}) for key in ["app", "version"]],
    "baseline-host-namespaces": (pod(hostIPC=True), pod(hostPID=True)),
    "baseline-privileged": context(privileged=True),
    "baseline-host-process": context(windowsOptions={"hostProcess": True}),
    "baseline-capabilities": [container(securityContext={"capabilities": {"add": [name]}}) for name in ["NET_RAW", "SYS_ADMIN"]],
    "baseline-host-path": (volume(hostPath={"path": "/var/log"}), volume(hostPath={"path": "/"})),
    "baseline-host-ports": [container(ports=[{"containerPort": 80, "hostPort": port}]) for port in [8080, 22]],
    "baseline-probe-host": [container(livenessProbe={"tcpSocket": {"port": 80, "host": host}}) for host in "ab"],
    "baseline-apparmor": context(appArmorProfile={"type": "Unconfined"}),
    "baseline-selinux": [container(securityContext={"seLinuxOptions": {"type": name}}) for name in ["logs_t", "spc_t"]],
    "baseline-proc-mount": context(procMount="Unmasked"),
    "baseline-seccomp": context(seccompProfile={"type": "Unconfined"}),
    "baseline-sysctls": [pod(securityContext={"sysctls": [{"name": name, "value": "1"}]}) for name in ["kernel.sem", "kernel.msgmax"]],
    "restricted-volumes": [volume(nfs={"server": server, "path": "/"}) for server in "ab"],
    "restricted-privilege-escalation": context(allowPrivilegeEscalation=True),
    "restricted-non-root": context(runAsNonRoot=False),
    "restricted-user": context(runAsUser=0),
    "restricted-seccomp": context(seccompProfile=None),
    "restricted-capabilities": [container(securityContext={"capabilities": {"add": [name]}}) for name in ["CHOWN", "KILL"]],
    "restricted-proc-mount": context(procMount="Unmasked"),
}
ROUTINE_CHANGES = {
    "restarted": template(metadata={"annotations": {"kubectl.kubernetes.io/restartedAt": "2030-01-01T00:00:00Z"}}),
    "scaled by an apply": {"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}},
                           "spec": {"replicas": 0}},
    "given a variable": container(env=[{"name": "LOG_LEVEL", "value": "debug"}]),
    "given another checksum": template(metadata={"annotations": {"checksum/config": "0a1b"}}),
}


def test_a_violator_of_any_workload_rule_can_be_run_but_cannot_break_the_rule_anew(projectgate):
    rules = {rule["name"] for name in WORKLOAD_SETS for entry in SETS[name]["require"] for rule in entry["validation"]}
    assert set(VIOLATIONS) == rules

    # Each rule has a project in which all others are excepted, so that it alone decides.
    exceptions = [{"rule": rule, "project": project} for project in rules for rule in rules - {project}]
    policy = {"apiVersion": API_VERSION, "kind": "ProjectPolicy", "metadata": {"name": "all"},
              "spec": {"projects": ["*"], "existingViolations": "allow", "use": WORKLOAD_SETS, "params": PARAMS,
                       "exceptions": exceptions}}
    applications, cases = [], []
    for rule, (first, second) in VIOLATIONS.items():
        applications.append({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": rule},
                             "spec": {"project": rule, "destination": {"name": "in-cluster", "namespace": "shop"}}})
        tracked = {"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": f"{rule}:apps/Deployment:shop/web"}}}
        violator = merged(merged(COMPLIANT, tracked), first)
        for name, change in {**ROUTINE_CHANGES, "broken anew": second}.items():
            cases.append({"name": f"{rule}: {name}", "project": rule, "app": rule, "old": violator, "rules": [rule],
                          "object": merged(violator, change), "expect": "deny" if change is second else "warn"})
    suite = {"apiVersion": API_VERSION, "kind": "PolicyTest", "policies": [policy, *applications], "namespace": "shop",
             "operation": "UPDATE", "cases": cases}
    projectgate("test", "-", stdin=json.dumps(suite), check=True)


def rbac(kind, name="old", **fields):
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": {"name": name}, **fields}


def argo(kind, **spec):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": "old"}, "spec": spec}


def grant(verb, resource, group="", **more):
    return [{"apiGroups": [group], "resources": [resource], "verbs": [verb], **more}]


WIDER = {"rules": {0: {"resourceNames": None}}}
# For each rule, a violator, and a change that would give more although the fault looks the same.
GAINS = {
    "rbac-no-wildcards": (rbac("Role", rules=grant("*", "pods", resourceNames=["a"])), WIDER),
    "rbac-no-escalating-verbs": (rbac("Role", rules=grant("impersonate", "users", resourceNames=["a"])), WIDER),
    "rbac-no-control-plane": (rbac("Role", rules=grant("patch", "appprojects", "argoproj.io", resourceNames=["a"])), WIDER),
    "rbac-no-cluster-credentials": (rbac("ClusterRole", rules=grant("get", "secrets", resourceNames=["a"])), WIDER),
    "rbac-no-aggregation": (merged(rbac("ClusterRole"), {"metadata": {"labels": {"aggregate-to-view": "true"}}}),
                            {"rules": grant("delete", "pods")}),
    "rbac-no-builtin-roles": (rbac("ClusterRole", "view"), {"rules": grant("delete", "pods")}),
    "rbac-bindable-role": (rbac("ClusterRoleBinding", roleRef={"kind": "ClusterRole", "name": "cluster-admin"}),
                           {"subjects": [{"kind": "User", "name": "new"}]}),
    "child-project": (argo("Application", project="default", source={"path": "a"}), {"spec": {"source": {"path": "b"}}}),
    "child-no-projects": (argo("AppProject"), {"spec": {"sourceRepos": ["*"]}}),
}


def test_a_violator_of_a_rule_on_rights_can_be_synced_but_gains_nothing(projectgate):
    policy = {"apiVersion": API_VERSION, "kind": "ProjectPolicy", "metadata": {"name": "shop"},
              "spec": {"existingViolations": "allow", "use": ["no-rbac-escalation", "app-of-apps"]}}
    cases = []
    for rule, (violator, gain) in GAINS.items():
        group, name = violator["apiVersion"].split("/")[0], violator["metadata"]["name"]
        tracking_id = f"shop:{group}/{violator['kind']}:shop/{name}"
        violator = merged(violator, {"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": tracking_id}}})
        cases += [{"name": f"{rule}: {expect}", "old": violator, "object": new, "rules": [rule], "expect": expect}
                  for new, expect in [(violator, "warn"), (merged(violator, gain), "deny")]]
    suite = {"apiVersion": API_VERSION, "kind": "PolicyTest", "policies": [policy], "project": "shop", "namespace": "shop",
             "operation": "UPDATE", "cases": cases}
    projectgate("test", "-", stdin=json.dumps(suite), check=True)
