"""`diff --fail-on denial`, with --app or --repo, exits 1 exactly when the sync is then refused, or fails at a write."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import yaml

from harness.api import ref
from harness.argocd import app_project
from harness.binary import admission_review, run_projectgate
from harness.chart import project_policy
from harness.tenancy import annotated, config_map, crd, required
from harness.waiting import eventually
from previews import edited
from whole_syncs.gate import REFUSED

RULE = "Previewed."
WIDGETS = crd("Widget", "previewed.example.com")
WIDGETS["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = {"size": {"type": "integer", "default": 1}}
PROJECTS = ["previewed", "previewed-lenient"]
RULES = [required("", "ConfigMap", '.data.value != "bad"', RULE),
         required("", "ConfigMap", '.data.value != "protected"', RULE) | {"operations": ["DELETE"]},
         required("", "Secret", '.data.password | @base64d != "bad"', RULE),
         required("", "Namespace", '.metadata.name | endswith("bad") | not', RULE),
         required("coordination.k8s.io", "Lease", "false", RULE),
         required("rbac.authorization.k8s.io", "Role", "false", RULE) | {"operations": ["UPDATE"]},
         required("previewed.example.com", "Widget", ".size == 1", RULE)]
POLICIES = [project_policy(PROJECTS[0], require=RULES, adoption="deny"),
            project_policy(PROJECTS[1], require=RULES, existingViolations="allow")]

GOOD, BAD, PROTECTED = (config_map("a", value) for value in ("good", "bad", "protected"))
OTHER = config_map("other")
RESPECT = ("RespectIgnoreDifferences=true",)


def ignoring(**fields):
    return {"ignoreDifferences": [{"kind": "ConfigMap", **fields}]}


@dataclass
class PullRequest:
    before: list[dict] | None  # None: the Application has never been synced
    after: list[dict]
    fails: bool
    options: tuple[str, ...] = ()
    spec: dict = field(default_factory=dict)
    project: str = PROJECTS[0]
    automated: dict | None = None
    needs_cluster: bool = False  # the two renderings cannot tell


CASES = {
    "clean": PullRequest([GOOD], [config_map("a", "better")], False),
    "changed": PullRequest([GOOD], [BAD], True),
    "repaired": PullRequest([BAD], [GOOD], False, ("ServerSideApply=true",)),
    "unchanged": PullRequest([BAD], [BAD, OTHER], True),
    "unchanged-passed-over": PullRequest([BAD], [BAD, OTHER], False, ("ApplyOutOfSyncOnly=true",)),
    "hook": PullRequest([GOOD], [GOOD, annotated(config_map("hook", "bad"), hook="PreSync")], True),
    "hook-deleted": PullRequest([OTHER, annotated(PROTECTED, hook="Sync")], [OTHER, annotated(GOOD, hook="Sync")], True),
    "delete-hook": PullRequest([OTHER], [OTHER, annotated(BAD, hook="PostDelete")], False),
    "namespace": PullRequest(None, [GOOD], False, ("CreateNamespace=true",)),
    "namespace-bad": PullRequest(None, [GOOD], True, ("CreateNamespace=true",)),
    "pruned": PullRequest([PROTECTED, OTHER], [OTHER], True, automated={"prune": True}),
    "not-pruned": PullRequest([PROTECTED, OTHER], [config_map("other", "2")], False, automated={}),
    "forced": PullRequest([PROTECTED], [annotated(GOOD, sync_options="Force=true,Replace=true")], True),
    "ignored": PullRequest([GOOD], [BAD, OTHER], True, (), ignoring(jsonPointers=["/data/value"])),
    "respected": PullRequest([GOOD], [BAD, OTHER], False, RESPECT, ignoring(jsonPointers=["/data/value"])),
    "respected-jq": PullRequest([BAD], [annotated(GOOD, note="new")], True, RESPECT,
                                ignoring(jqPathExpressions=[".data.value"])),
    "skipped": PullRequest([GOOD], [annotated(BAD, hook="Skip"), OTHER], False),
    "skipped-not-pruned": PullRequest([PROTECTED], [annotated(PROTECTED, hook="Skip"), OTHER], False),
    "unskipped": PullRequest([annotated(BAD, hook="Skip"), OTHER], [BAD, OTHER], True, project=PROJECTS[1]),
    "excluded": PullRequest([GOOD], [GOOD, ref("coordination.k8s.io/v1", "Lease", "a")], False),
    "role-written-twice": PullRequest([GOOD], [GOOD, ref("rbac.authorization.k8s.io/v1", "Role", "a", rules=[])], True),
    "secret": PullRequest([GOOD], [GOOD, ref("v1", "Secret", "a", stringData={"password": "bad"})], True),
    "existing": PullRequest([BAD], [annotated(BAD, note="new")], False, project=PROJECTS[1]),
    "never-applied": PullRequest(None, [BAD], True, project=PROJECTS[1], needs_cluster=True),
    "adopted": PullRequest([OTHER], [OTHER, config_map("foreign")], True, needs_cluster=True),
    "defaulted": PullRequest([GOOD], [ref("previewed.example.com/v1", "Widget", "a")], False, needs_cluster=True),
}


def sync_fails(app, case: PullRequest) -> bool:
    app.publish(case.after)
    answer = app.request("POST", "/sync", {"prune": case.automated is None or case.automated.get("prune", False)})
    if not answer.ok:
        assert REFUSED in answer.message, answer.text
        return True
    state = app.argocd.wait_for_operation(app.name)
    assert state["phase"] == "Succeeded" or RULE in str(state), state
    return state["phase"] != "Succeeded"


def test_a_preview_fails_exactly_when_the_sync_does(gate, cluster, deploy, tmp_path):
    def write(name, *objects):
        (tmp_path / name).write_text(yaml.safe_dump_all(objects))
        return tmp_path / name

    def start(name):
        case = CASES[name]
        namespace = f"previewed-{name}" if "CreateNamespace=true" in case.options else ""
        made = deploy(f"pr-{name}", case.project, case.before or case.after, *case.options, namespace=namespace, **case.spec)
        return made if case.before is None else made.sync()

    def outcome(name):
        case, app = CASES[name], apps[name]
        base, revision = app.manifest["spec"]["source"]["targetRevision"], app.commit(case.after)
        live = copy.deepcopy(app.manifest)
        if case.automated is not None:  # only in files, or Argo CD would sync by itself
            live["spec"]["syncPolicy"]["automated"] = case.automated
        one = ("--app", write(f"{name}.yaml", edited(live, targetRevision=revision)))
        whole = ("--repo", app.repository.url, "--base", base, "--revision", revision, *["--no-skip"] * (not case.before))
        in_cluster = ("--kubeconfig", cluster.kubeconfig)
        in_files = ("--live", write(f"{name}.live.yaml", *([live] if case.before else [])), "-p", policy)
        runs = [one + in_cluster, whole + (in_cluster if case.automated is None else in_files), one + in_files]
        results = [run_projectgate("diff", "--fail-on", "denial", *flags, env={"HOME": tmp_path, "XDG_CACHE_HOME": None})
                   for flags in runs[:3 - case.needs_cluster]]
        assert all(each.returncode < 2 for each in results), [each.stderr for each in results]
        return {"previews": {each.returncode == 1 for each in results}, "sync": sync_fails(app, case)}

    projects = [app_project(name) for name in PROJECTS]
    policy = write("policy.yaml", *projects, *POLICIES)
    cluster.api.apply(WIDGETS, *projects)
    with ThreadPoolExecutor(4) as pool:
        apps = dict(zip(CASES, pool.map(start, CASES), strict=True))
        cluster.api.apply(config_map("foreign", namespace="previewed-pr-adopted"), *POLICIES)
        stored = cluster.api.get(config_map("a", namespace="previewed-lenient-pr-existing"))
        for replica in gate.replicas:
            eventually(lambda each=replica: RULE in str(each.review(admission_review(stored))), "the policies")
        outcomes = dict(zip(CASES, pool.map(outcome, CASES), strict=True))
    assert outcomes == {name: {"previews": {case.fails}, "sync": case.fails} for name, case in CASES.items()}
