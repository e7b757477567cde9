"""Seeded policies, objects and writes. All that is random comes from the `rng` or the seed that the caller gives."""

import random
from dataclasses import dataclass, field

from harness.api import ref
from harness.argocd import app_project, application
from harness.binary import admission_review
from harness.chart import project_policy
from harness.tenants import listed, placed, tenant, tracked

KINDS = [("v1", "ConfigMap", True), ("v1", "Service", True), ("apps/v1", "Deployment", True),
         ("rbac.authorization.k8s.io/v1", "ClusterRole", False), ("storage.k8s.io/v1", "StorageClass", False)]
VALUES = [0, 3, -1, 2.5, 10**15, "3", "yes", "on", "0644", "1e3", "2027-03-01", "é\n", "", True, False, None, [], [1, "a"],
          {}, {"size": 2}]
RULES = ["true", "false", ".spec.value > 2", ".spec.value", '.spec.value | type == "string"', ".spec.value[]? == 1",
         ".spec.value.size == 2", ".spec.value | length < 2", ".spec.value == $params.value", "$oldObject == null",
         "$oldObject.spec == .spec", '$operation != "UPDATE"', "$namespace == $project", "$app == $project",
         '.metadata.name | startswith("web")', '.metadata | has("managedFields") | not']
LISTS = ["clusterResourceWhitelist", "clusterResourceBlacklist", "namespaceResourceWhitelist",
         "namespaceResourceBlacklist"]
PROJECTS = [f"team-{index}" for index in range(4)]


def sometimes(rng, **fields):
    return {key: value for key, value in fields.items() if rng.random() < 0.3}


def make_entry(rng, list_name, kinds=KINDS):
    api_version, kind, _ = rng.choice(kinds)
    broad = rng.random() < (0.3 if "Blacklist" in list_name else 0.7)
    entry = {"group": "*" if broad else api_version.rpartition("/")[0], "kind": "*" if broad else kind,
             "validation": [{"jq": rng.choice(RULES), "name": f"rule-{rng.getrandbits(32)}"}
                            for _ in range(rng.randint(1, 2))]}
    entry |= sometimes(rng, name="web*", operations=rng.sample(["CREATE", "UPDATE", "DELETE"], 2))
    return entry | (sometimes(rng, namespace="team-*") if list_name.startswith("namespace") else {})


def make_lists(rng, names):
    return {name: [make_entry(rng, name) for _ in range(rng.randint(1, 3))] for name in names if rng.random() < 0.4}


def make_tenant(rng, name):
    documents = tenant(name, mode=rng.choice(["enforce", "enforce", "warn", "audit"]),
                       params={"value": rng.choice(VALUES)}, **make_lists(rng, [*LISTS, "require"]))
    documents[0]["spec"] |= make_lists(rng, LISTS)
    documents[0]["spec"] |= sometimes(rng, destinations=[{"server": "*", "namespace": "team-*"}])
    # With a current list of resources, an Application is no candidate for another's writes.
    documents[1] |= {"operation": {"sync": {}}, "status": {"resources": []}}
    return documents


def make_object(rng, project, index):
    api_version, kind, namespaced = rng.choice(KINDS)
    obj = ref(api_version, kind, f"{rng.choice(['web', 'db'])}-{index}",
              rng.choice([project, project, "shared"]) if namespaced else "", spec={"value": rng.choice(VALUES)})
    obj["metadata"] |= sometimes(rng, managedFields=[{"manager": "argocd-controller"}])
    return tracked(obj, project)


def make_reviews(rng, objects, operation):
    if operation == "UPDATE":
        return [admission_review(obj, obj | {"spec": {"value": rng.choice(VALUES)}, "status": {}}) for obj in objects]
    return [admission_review(obj) if operation == "CREATE" else admission_review(None, obj) for obj in objects]


# Whole installations of Argo CD, for every command.

# An API server stores any object of these kinds, though a built-in one loses its made-up spec.
STORABLE_KINDS = [("v1", "ConfigMap", True), ("v1", "Namespace", False), ("example.com/v1", "Widget", True),
                  ("example.com/v1", "Gadget", False), ("rbac.authorization.k8s.io/v1", "ClusterRole", False)]
CRDS = [ref("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{kind.lower()}s.example.com", spec={
    "group": "example.com", "scope": scope, "names": {"plural": f"{kind.lower()}s", "kind": kind},
    "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
        "openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}}]})
    for kind, scope in [("Widget", "Namespaced"), ("Gadget", "Cluster")]]
MODES = ["enforce", "warn", "audit"]
# By what they read. A rule's name starts with its key. ARGOCD stands for Argo CD's namespace.
RULES_READING = {
    "user": ['$user | startswith("system:serviceaccount:ARGOCD:")', '$user | test(":argocd-application-controller$|^alice$")',
             '$user != "alice"'],
    "groups": ['any($groups[]; . == "system:serviceaccounts:ARGOCD")', '$groups[0] == "system:serviceaccounts"',
               '$groups[1:] != ["system:serviceaccounts:ci", "system:authenticated"]', "$groups | length == 3"],
    "app": ["$app == $project", '$app | startswith("apps/")'],
    "project": ['$project | test("[024]$")'],
    "namespace": ["$namespace == $project", '$namespace != ""'],
    "operation": ['$operation != "UPDATE"', '$operation == "CREATE"'],
    "oldObject": ["$oldObject == null", "$oldObject.spec != .spec"],
    "object": [".spec.value", ".spec.value > 2", ".spec.value != $params.value"],
    "name": ['.metadata.name | startswith("web") or error("no web")'],
}


@dataclass(frozen=True)
class Actor:
    """Who writes. `groups` are those that an API server gives; a command is told only what `names_*` say."""

    user: str
    groups: tuple[str, ...]
    names_user: bool = True
    names_groups: bool = False


def service_account(namespace: str, name: str, names_user: bool = True) -> Actor:
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{namespace}", "system:authenticated")
    return Actor(f"system:serviceaccount:{namespace}:{name}", groups, names_user)


DEPLOYER = service_account("ci", "deployer")
ALICE = Actor("alice", ("platform", "system:authenticated"), names_groups=True)


@dataclass
class App:
    """An Application, and the objects that it lists."""

    document: dict
    label: str  # $app
    objects: list[dict]

    @property
    def project(self) -> str:
        return self.document["spec"]["project"]


@dataclass
class Write:
    old: dict | None
    new: dict | None

    @property
    def subject(self) -> dict:
        return self.new or self.old

    @property
    def operation(self) -> str:
        return "DELETE" if self.new is None else "CREATE" if self.old is None else "UPDATE"


@dataclass
class Installation:
    """Its names hold the seed, so that several can share a cluster."""

    seed: int
    namespace: str  # Argo CD's
    projects: list[dict] = field(default_factory=list)
    policies: list[dict] = field(default_factory=list)
    apps: list[App] = field(default_factory=list)

    @property
    def documents(self) -> list[dict]:
        return [*CRDS, *self.projects, *self.policies, *(app.document for app in self.apps)]

    def actors(self, default_account: str = "argocd-application-controller") -> list[Actor]:
        return [service_account(self.namespace, default_account, names_user=False), DEPLOYER, ALICE]


def make_validation(rng, topic, namespace):
    return {"name": f"{topic}-{rng.getrandbits(32)}", "jq": rng.choice(RULES_READING[topic]).replace("ARGOCD", namespace)}


def make_ruled_entry(rng, list_name, namespace, topics):
    """`topics` is drawn from in turn, so that no variable goes unread."""
    entry = make_entry(rng, list_name, STORABLE_KINDS)
    entry["validation"] = [make_validation(rng, next(topics), namespace) for _ in entry["validation"]]
    return entry | ({} if "Whitelist" in list_name else sometimes(rng, mode=rng.choice(MODES)))


def endlessly_shuffled(rng, items):
    while True:
        yield from rng.sample(items, len(items))


def make_app(rng, name, project, home, argocd_namespace):
    label = name if home == argocd_namespace else f"{home}/{name}"
    objects = []
    for index in range(12):
        api_version, kind, namespaced = rng.choice(STORABLE_KINDS)
        obj = ref(api_version, kind, f"{rng.choice(['web', 'db'])}-{name}-{index}",
                  rng.choice([project, project, "shared"]) if namespaced else "", spec={"value": rng.choice(VALUES)})
        objects.append(tracked(obj, label.replace("/", "_")))
    document = placed(application(name, project), home)
    document |= {"operation": {"sync": {}}, "status": {"resources": [listed(obj) for obj in objects]}}
    return App(document, label, objects)


def make_installation(seed: int, namespace: str) -> Installation:
    rng = random.Random(seed)
    made = Installation(seed, namespace)
    topics = endlessly_shuffled(rng, list(RULES_READING))

    def entries(list_name, most):
        return [make_ruled_entry(rng, list_name, namespace, topics) for _ in range(rng.randint(1, most))]

    def lists(chance):
        return {name: entries(name, 2) for name in LISTS if rng.random() < chance}

    def policy(name, project, home, mode, *required):
        return placed(project_policy(name, projects=[project], mode=mode, params={"value": rng.choice(VALUES)},
                                     require=[*required, *entries("require", 3)], **lists(0.15)), home)

    # Commands differ most easily in these, so each project enforces a rule on one, whatever else chance gives it.
    for index, topic in enumerate(["user", "groups", "app"] * 2):
        enforced = {"group": "*", "kind": "*", "name": "web*", "mode": "enforce",
                    "validation": [make_validation(rng, topic, namespace)]}
        # It denies nothing, but its findings show what each command gave every variable.
        audited = {"group": "*", "kind": "*", "mode": "audit", "operations": ["CREATE", "UPDATE", "DELETE"],
                   "validation": [make_validation(rng, each, namespace) for each in RULES_READING]}
        name = f"team-{seed}-{index}"
        narrowed = sometimes(rng, destinations=[{"server": "*", "namespace": "team-*"}])
        made.projects.append(placed(app_project(name, sourceNamespaces=["apps"], **lists(0.08), **narrowed), namespace))
        made.policies += [policy(name, name, namespace, MODES[index // 2], enforced, audited),
                          policy(f"unplaced-{name}", name, "", rng.choice(MODES))]
        if index % 2:
            # The likeliest mistakes: the tenant's own namespace, and the usual one where Argo CD has another.
            home = rng.choice([name] if namespace == "argocd" else [name, "argocd"])
            made.policies.append(policy(f"misplaced-{name}", name, home, "enforce"))
        made.apps.append(make_app(rng, name, name, "apps" if index in (1, 2, 3) else namespace, namespace))
    return made


def with_value(obj, value):
    return obj | {"spec": {"value": value}}


def make_sync(rng, app: App) -> list[Write]:
    """Creates, changes or deletes each of its objects."""
    writes = []
    for obj in app.objects:
        changed = with_value(obj, rng.choice([value for value in VALUES if value != obj["spec"]["value"]]))
        writes.append(rng.choice([Write(None, obj), Write(None, obj), Write(obj, changed), Write(obj, changed),
                                  Write(obj, None)]))
    return writes


def make_action(rng, app: App) -> list[Write]:
    """Patches one object four times, and creates those that it can own as its children."""
    source, *others = rng.sample(app.objects, len(app.objects))
    values = [0, 3, 2.5, "yes", "é\n", True, [1, "a"]]  # Lua has no literal for null or {}
    states = [with_value(source, value) for value in rng.sample(values, 5)]
    writes = [Write(old, new) for old, new in zip(states, states[1:])]
    owner = {"apiVersion": source["apiVersion"], "kind": source["kind"], "name": source["metadata"]["name"], "uid": "1"}
    for obj in others:
        if source["metadata"].get("namespace") in (None, obj["metadata"].get("namespace")):
            child = obj | {"metadata": obj["metadata"] | {"ownerReferences": [owner]}}
            writes.append(Write(None, with_value(child, rng.choice(values))))
    return writes
