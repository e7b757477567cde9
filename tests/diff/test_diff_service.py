"""The service, run with the chart's arguments and RBAC beside a real Argo CD."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from harness import ROOT
from harness.api import ref, succeeded
from harness.argocd import app_project
from harness.binary import Daemon, run_projectgate
from harness.chart import NAMESPACE, helm_template, project_policy, render
from harness.git import Repository
from harness.network import fetch, free_port
from harness.programs import run
from harness.waiting import eventually
from previews import FILES, OUTSIDE, FileServer, Preview, app, chart, config_map, edited, run_diff, write
from previews.fleets import application_set, git_generator, propose

ARGOCD_OPTIONS = {"auth": True, "settings": {"accounts.reader": "apiKey", "accounts.writer": "apiKey",
                                             "accounts.stranger": "apiKey"},
                  "rbac": {"policy.csv": "p, reader, applications, get, team/*, allow\n"
                                         "p, writer, applications, *, team/*, allow\n"
                                         "p, stranger, applications, *, other/*, allow\n"}}
KUBERNETES_VERBS = {"reader": ["get"], "writer": ["get", "update", "create"], "stranger": ["list"]}
RBAC = "rbac.authorization.k8s.io/v1"
SCRIPT = """test -z "$ARGOCD_ENV_FAIL" || { echo "bad value $ARGOCD_ENV_ONE" >&2; exit 1; }
echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $ARGOCD_ENV_ONE}, data: {length: n${#ARGOCD_ENV_ONE},
  url: 'db://$ARGOCD_ENV_two@host', encoded: $(echo "$ARGOCD_ENV_ONE" | base64)}}" """
PLUGINS = [ref("argoproj.io/v1alpha1", "ConfigManagementPlugin", "script",
               spec={"generate": {"command": ["projectgate", "plugin-env", "--", "sh", "-c", SCRIPT]}}),
           yaml.safe_load((ROOT / "plugins/helm.yaml").read_text())]
both_kinds = pytest.mark.parametrize("kind", ["argocd", "kubernetes"])


def secret(name, namespace, labels=None, /, **data):
    made = ref("v1", "Secret", name, namespace, stringData=data)
    made["metadata"]["labels"] = labels or {}
    return made


@pytest.fixture(scope="module")
def served(tmp_path_factory, cluster, argocd):
    """A git and a Helm repository, whose password only project team has."""
    with FileServer(tmp_path_factory.mktemp("served")) as server:
        server.manifests = Repository(server.folder / "locked/manifests")
        server.first = server.manifests.commit(FILES)
        server.git_url = server.url + "/locked/manifests"
        server.helm_url = server.publish_chart(server.manifests.directory / "chart", "1.0.0", "locked/charts")
        for kind, url in (("git", server.git_url), ("helm", server.helm_url)):
            cluster.api.apply(
                secret(kind, "argocd", {"argocd.argoproj.io/secret-type": "repository"}, type=kind, name=kind, url=url,
                       project="team", username="robot", password=FileServer.PASSWORD))
        cluster.api.apply(app_project("team", sourceRepos=[server.url + "/locked/*"]), app_project("other"))
        yield server


@dataclass
class Service:
    daemon: Daemon
    url: str
    ca: Path
    folder: Path
    tokens: dict

    def diff(self, proposed, account, kind="argocd", *flags):
        token = self.tokens.get((account, kind), account)
        if kind == "kubernetes":
            (self.folder / "token").write_text(token + "\n")
            flags = ("--token-kind", kind, "--token-file", self.folder / "token", *flags)
        return run_diff(self.folder, None, proposed, "--server", self.url, "--server-ca", self.ca, *flags,
                        env={"ARGOCD_AUTH_TOKEN": token if kind == "argocd" else None})

    def diff_repository(self, url, revision, account, kind="argocd"):
        (self.folder / "token").write_text(self.tokens[account, kind])
        return Preview(run_projectgate(
            "diff", "--repo", url, "--revision", revision, "-o", "json", "--server", self.url, "--server-ca", self.ca,
            "--token-kind", kind, "--token-file", self.folder / "token"))


@pytest.fixture(scope="module")
def tokens(cluster, argocd):
    admin, made = argocd.admin_token(), {}
    made["admin", "argocd"] = admin
    for account, verbs in KUBERNETES_VERBS.items():
        made[account, "argocd"] = succeeded(argocd.request("POST", f"/api/v1/account/{account}/token", {},
                                                           admin))["token"]
        cluster.api.apply(ref("v1", "ServiceAccount", account, "default"))
        made[account, "kubernetes"] = cluster.token("default", account)
        cluster.api.apply(
            ref(RBAC, "Role", account, "argocd",
                rules=[{"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": verbs}]),
            ref(RBAC, "RoleBinding", account, "argocd", roleRef={"kind": "Role", "name": account},
                subjects=[{"kind": "ServiceAccount", "name": account, "namespace": "default"}]))
        eventually(lambda: argocd.request("GET", "/api/v1/session/userinfo", token=made[account, "argocd"]).json.get(
            "loggedIn"))
    return made


@pytest.fixture(scope="module")
def service(projectgate, cluster, argocd, tokens, served, release, certificate, tmp_path_factory):
    folder, port, ops_port = tmp_path_factory.mktemp("service"), free_port(), free_port()
    cluster.api.apply(
        secret("diff-tls", NAMESPACE,
               **{"tls.crt": certificate.cert.read_text(), "tls.key": certificate.key.read_text()}),
        project_policy(
            "team",
            require=[{"group": "", "kind": "ConfigMap", "validation": [{"name": "small", "jq": '.data.size != "99"'}]}],
            secrets=[{"namespace": "team", "name": "build-*"}]), app(served.git_url, "chart"))
    release.install({"diff": {"enabled": True, "tlsSecret": "diff-tls", "argocdServer": argocd.url,
                              "extraArgs": [f"--plugin={write(folder / 'plugins.yaml', *PLUGINS)}"]}})
    arguments = [
        *release.arguments("projectgate-diff"), f"--listen=127.0.0.1:{port}", f"--ops-listen=127.0.0.1:{ops_port}"]
    with Daemon(arguments, folder / "service.log", {"XDG_CACHE_HOME": folder / "cache"}) as daemon:
        daemon.wait_until(lambda: fetch(f"http://127.0.0.1:{ops_port}/readyz").ok, "/readyz")
        yield Service(daemon, f"https://127.0.0.1:{port}", certificate.cert, folder, tokens)
    assert not any(text in daemon.logs() for text in ("marker", *tokens.values()))


def sample_sources(served):
    git = {"repoURL": served.git_url, "targetRevision": "main"}
    helm = {
        "releaseName":
        "other", "valueFiles": ["large.yaml", "gone.yaml"], "ignoreMissingValueFiles":
        True, "valuesObject": {"nested": {"list": [1, 2.5, "on",
                                                   None]}}, "fileParameters": [{"name": "note", "path": "note.txt"}],
        "parameters": [{"name": "pair", "value": "a,b"}, {"name": "list", "value": "{a,b}"},
                       {"name": "number", "value": "7"}, {"name": "text", "value": "7", "forceString": True},
                       {"name": "at", "value": "$ARGOCD_APP_NAME-${ARGOCD_APP_REVISION}-$$-$UNKNOWN"}]}
    kustomize = {
        "namePrefix": "a-", "nameSuffix": "-z", "namespace": "elsewhere", "images":
        ["web=other:$ARGOCD_APP_REVISION_SHORT"], "replicas": [{"name": "web", "count": 2}], "commonLabels":
        {"in": "$ARGOCD_APP_NAMESPACE"}, "commonAnnotations": {"of": "$ARGOCD_APP_PROJECT_NAME"},
        "commonAnnotationsEnvsubst": True, "components": ["../component"], "patches":
        [{"target": {"kind": "Deployment"}, "patch": '[{"op": "add", "path": "/spec/paused", "value": true}]'}]}
    return {
        "helm": {"source": {**git, "path": "chart", "helm": helm}}, "kustomize":
        {"source": {**git, "path": "overlay", "kustomize": kustomize}}, "directory":
        {"source":
         {**git, "path": "plain", "directory": {"recurse": True, "exclude": "{*/excluded.yaml,b.*}"}}}, "sources": {
             "sources": [{
                 "repoURL": served.helm_url, "chart": "chart", "targetRevision": "1.*", "helm":
                 {"valueFiles": ["$values/private/values.yaml"], "skipCrds": True}}, {**git, "ref": "values"},
                         {**git, "path": "plain"}]}}


@pytest.mark.parametrize("name", ["helm", "kustomize", "directory", "sources"])
def test_what_we_render_equals_argocd_app_manifests(service, served, cluster, argocd, name):
    proposed = app("", "", f"equal-{name}")
    del proposed["spec"]["source"]
    proposed["spec"].update(sample_sources(served)[name])
    ours = service.diff(proposed, "writer").added_objects()
    cluster.api.apply(proposed)

    def manifests():
        # Without a revision, the command prints what the controller cached, and not the repo server's own output.
        revision = ["--revisions", "main", "--source-positions", "2"] if name == "sources" else ["--revision", "main"]
        return run("argocd", "app", "manifests", f"equal-{name}", *revision, "--server", f"127.0.0.1:{argocd.port}",
                   "--plaintext", env={"ARGOCD_AUTH_TOKEN": service.tokens["admin", "argocd"], "HOME":
                                       service.folder}).stdout
    theirs = list(filter(None, yaml.safe_load_all(eventually(manifests, "argocd app manifests", 180, 1))))
    assert ours and sorted(ours, key=yaml.safe_dump) == sorted(theirs, key=yaml.safe_dump)


def revealing(served):
    return app(served.git_url, "chart", helm={"valueFiles": ["../private/values.yaml"], "values": "size: 99"})


@both_kinds
def test_a_get_only_token_gets_warnings_and_no_file_outside_the_path(service, served, kind):
    preview = service.diff(revealing(served), "reader", kind)
    assert preview.report["ignored"] == ["spec.source.helm.valueFiles"
                                         ] and "spec.source.helm.valueFiles" in preview.stderr
    assert preview.lines("+") == ['size: "99"']
    assert [finding["rule"] for finding in preview.changes["modify ConfigMap web"]["findings"]] == ["small"]

    other_path = service.diff(app(served.git_url, "private/chart"), "reader", kind, "--access", "update")
    assert (other_path.code, other_path.report["ignored"]) == (0, ["spec.source.path"])
    new_application = service.diff(app(served.git_url, "private/chart", "new"), "reader", kind)
    new_application.assert_fails("403")
    assert OUTSIDE not in preview.output + other_path.output + new_application.output


@both_kinds
def test_an_update_token_gets_the_full_diff(service, served, kind):
    preview = service.diff(revealing(served), "writer", kind)
    assert preview.report["ignored"] == [] and OUTSIDE in preview.stdout
    assert OUTSIDE not in service.diff(revealing(served), "writer", kind, "--access", "get").output


@both_kinds
def test_no_token_or_a_wrong_one_gets_401(service, served, kind):
    assert fetch(service.url + "/diff", body={"application": revealing(served), "tokenKind": kind}).status == 401
    other_kind = service.tokens["writer", "argocd" if kind == "kubernetes" else "kubernetes"]
    for token in ("", "wrong", other_kind):
        service.diff(revealing(served), token, kind).assert_fails("401")


@both_kinds
def test_a_refusal_is_the_same_whether_or_not_the_application_exists(service, served, kind):
    existing, missing = (service.diff(app(served.git_url, "chart", name), "stranger", kind) for name in ("web", "wob"))
    existing.assert_fails("403")
    assert existing.stderr == missing.stderr.replace("wob", "web")
    own = app(served.git_url, "chart", "own", "other")
    existing, missing = (service.diff(own, "stranger", kind, "--live-name", name) for name in ("web", "wob"))
    assert existing.output == missing.output.replace("wob", "web")


def test_a_move_needs_update_access_in_both_projects(service, served):
    moved = edited(revealing(served), {"project": "other"})
    preview = service.diff(moved, "writer")
    assert "spec.project" in preview.report["ignored"] and OUTSIDE not in preview.output
    service.diff(moved, "stranger").assert_fails("403")


def test_another_project_gets_neither_the_credentials_nor_the_clone(service, served):
    pinned = app(served.git_url, "private/chart", "new", targetRevision=served.first)
    assert OUTSIDE in service.diff(pinned, "writer").stdout
    foreign = edited(pinned, {"project": "other"})
    service.diff(foreign, "stranger").assert_fails("could not read Username")
    clone = next(
        path for path in (service.folder / "cache/projectgate/git").glob(f"*/refs/fetched/{served.first}")).parents[2]
    service.diff(edited(foreign, repoURL=str(clone)), "stranger").assert_fails("transport 'file' not allowed")
    service.diff(edited(pinned, repoURL=served.url + "/open"), "writer").assert_fails("not in the sourceRepos")


def test_a_bearer_token_and_a_client_certificate_log_in(service, cluster, certificate, tmp_path):
    with FileServer(tmp_path, certificate) as server:
        Repository(tmp_path / "locked").commit({"a.yaml": config_map("a")})
        proposed = app(server.url + "/locked", ".", "new")
        login = {"tlsClientCertData": certificate.cert.read_text(), "tlsClientCertKey": certificate.key.read_text(),
                 "bearerToken": FileServer.TOKEN + "\n"}
        cluster.api.apply(
            ref("v1", "ConfigMap", "argocd-tls-certs-cm", "argocd", data={"127.0.0.1": certificate.cert.read_text()}))

        def preview_with(*keys):
            cluster.api.apply(secret("tls", "argocd", {"argocd.argoproj.io/secret-type": "repository"}, project="team",
                                     url=server.url + "/locked", **{key: login[key] * (key in keys) for key in login}))
            return service.diff(proposed, "writer")
        assert list(preview_with(*login).changes) == ["add ConfigMap a"]
        preview_with("bearerToken").assert_fails("unable to access")
        preview_with("tlsClientCertData", "tlsClientCertKey").assert_fails("could not read Username")


def test_a_remote_that_a_get_only_caller_adds_is_fetched_without_credentials(service, served, cluster):
    Repository(served.folder / "locked/library").commit({"kustomization.yaml": {"resources": ["a.yaml"]},
                                                         "a.yaml": config_map("library", key=OUTSIDE)})
    served.manifests.git("checkout", "--quiet", "-b", "remote")
    served.manifests.commit({"overlay/kustomization.yaml": {"resources": [f"{served.url}/locked/library"]}})
    served.manifests.git("checkout", "--quiet", "main")
    cluster.api.apply(app(served.git_url, "overlay", "overlay"))
    proposed = app(served.git_url, "overlay", "overlay", targetRevision="remote")
    service.diff(proposed, "reader").assert_fails("could not read Username")
    assert OUTSIDE in service.diff(proposed, "writer").stdout


def test_a_live_application_that_its_project_forbids_is_not_rendered(service, served, cluster):
    forbidden = app(served.url + "/open", ".", "forbidden")
    cluster.api.apply(forbidden)
    service.diff(forbidden, "reader").assert_fails("the live Application", "not in the sourceRepos")


def test_a_child_is_judged_against_the_real_one(service, served, cluster):
    served.manifests.commit({"parent/a.yaml": config_map("parent")})
    served.manifests.git("checkout", "--quiet", "-b", "children")
    served.manifests.commit({"parent/b.yaml": [revealing(served), app(served.git_url, "private/chart", "foreign")]})
    served.manifests.git("checkout", "--quiet", "main")
    cluster.api.apply(app(served.git_url, "parent", "parent"), app(served.git_url, "chart", "foreign", "other"))
    preview = service.diff(app(served.git_url, "parent", "parent", targetRevision="children"), "reader", "argocd",
                           "--recursive")
    assert "modify ConfigMap web" in preview.changes and OUTSIDE not in preview.output
    assert "argocd/foreign was not followed: permission denied" in preview.stderr


def test_charts_see_only_the_kinds_that_argocd_could_watch(service, served):
    seen = "{{ .Capabilities.APIVersions.Has `v1/Binding` }}-{{ .Capabilities.APIVersions.Has `v1/Pod` }}"
    served.manifests.commit(chart("kinds", json.dumps(config_map(seen))))
    assert list(service.diff(app(served.git_url, "kinds", "kinds"), "writer").changes) == ["add ConfigMap false-true"]


def test_the_service_widens_kustomize_only_for_what_it_can_check(service, served, cluster):
    served.manifests.commit({"wide/kustomization.yaml": {"resources": ["../base/deployment.yaml"]},
                             "unchecked/kustomization.yaml": {"resources": ["../wide"], "transformers": ["../none"]},
                             "none/kustomization.yaml": {"resources": []}})

    def set_options(options):
        cluster.kubectl("patch", "-n", "argocd", "configmap", "argocd-cm", "--type=merge", "-p",
                        json.dumps({"data": {"kustomize.buildOptions": options}}))

    def preview(path, **source):
        return service.diff(app(served.git_url, path, "wide", **source), "writer")
    set_options("--load-restrictor LoadRestrictionsNone")
    try:
        assert list(preview("wide").changes) == ["add Deployment web"]
        preview("unchecked").assert_fails("is not in or below", "--load-restrictor was left out")
        preview("wide", kustomize={"version": "v4"}).assert_fails('Argo CD has no version "v4"')
    finally:
        set_options(None)


def test_the_operators_switch_widens_get_access(service, served, cluster):
    switch = ref("v1", "ConfigMap", "argocd-cmd-params-cm", "argocd",
                 data={"server.enable.full.application.diff": "true"})
    cluster.api.apply(switch)
    try:
        assert OUTSIDE in service.diff(revealing(served), "reader").stdout
    finally:
        cluster.api.delete(switch)


@pytest.fixture(scope="module")
def referring(served, cluster):
    """A live Application whose plugin has no references, and a proposal in which it has."""
    cluster.api.namespaces("team")
    live = app(served.git_url, "chart", "plugin", plugin={"name": "script", "env": [{"name": "ONE", "value": "plain"}]})
    cluster.api.apply(
        live, secret("build-keys", "team", one="marker-one", two="marker-two"),
        secret("other", "team", one="marker-other"),
        ref(RBAC, "Role", "previews", "team", rules=[{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}]),
        ref(RBAC, "RoleBinding", "previews", "team", roleRef={"kind": "Role", "name": "previews"},
            subjects=[{"kind": "ServiceAccount", "name": "projectgate-diff", "namespace": NAMESPACE}]))

    def proposal(name="build-keys", *more):
        return edited(live, plugin={"name": "script", "envFrom": {"secretRef": {"name": name}}, "env": [
            {"name": "ONE", "valueFrom": {"secretKeyRef": {"name": name, "key": "one"}}}, *more]})
    return proposal


def test_references_are_resolved_for_update_access_and_masked(service, referring, cluster):
    preview = eventually(lambda: (made := service.diff(referring(), "writer")).report and made)
    assert preview.added_objects()[0]["data"] == {
        "length": "n10", "url": "db://********#2@host", "encoded": "********#1"}
    failed = service.diff(referring("build-keys", {"name": "FAIL", "value": "yes"}), "writer")
    failed.assert_fails("bad value ********")
    refused = service.diff(referring("other"), "writer")
    refused.assert_fails("Secret team/other")

    cluster.api.apply(secret("build-keys", "team", one="marker-rotated", two="marker-two"))
    rotated = service.diff(referring(), "writer")
    assert rotated.added_objects()[0]["data"]["length"] == "n14"
    assert not any("marker" in each.output or "bWFya2Vy" in each.output for each in (preview, failed, refused, rotated))


def test_references_in_the_helm_plugins_parameters_are_resolved_and_masked(service, referring):
    proposed = edited(referring(), plugin={"name": "projectgate-helm", "parameters": [{
        "name": "helm-parameters", "map": {"colour": "secretKeyRef://build-keys/two", "size": "7",
                                           "gone": "secretKeyRef://build-keys/gone?optional"}}]})
    data = eventually(lambda: service.diff(proposed, "writer").added_objects())[-1]["data"]
    assert (data["colour"], data["size"], "gone" in data) == ('"********#1"', "7", False)
    proposed["spec"]["source"]["plugin"]["name"] = "script"
    service.diff(proposed, "writer").assert_fails("must start with `projectgate plugin-env --helm`")


def test_references_are_not_resolved_for_get_access(service, referring, cluster):
    live = edited(referring(),
                  plugin={"name": "script", "env": [{"name": "ONE", "value": "secretKeyRef://build-keys/one"}]})
    live["metadata"]["name"] = "referring"
    cluster.api.apply(live)
    preview = service.diff(edited(live, {"destination": {**live["spec"]["destination"], "namespace": "next"}}),
                           "reader")
    assert "add ConfigMap unresolved" in preview.changes
    assert "were not resolved: that needs update access" in preview.stderr


def test_a_malformed_request_is_refused(service):
    headers = {"Authorization": "Bearer " + service.tokens["writer", "argocd"]}
    bodies = [
        "{", "[]", {"depth":
                    1e30}, {"application": {"kind": "Application", "apiVersion": "argoproj.io/v1alpha1", "spec": 1}},
        {"application": app("url", ".", "*")}, {"application": app("url", "."), "liveName": "../secrets"}]
    assert [fetch(service.url + "/diff", body=body, headers=headers).status
            for body in bodies] == [400, 422, 400, 422, 422, 422]


def test_a_request_may_hold_2_mib(service, served):
    headers = {"Authorization": "Bearer " + service.tokens["reader", "argocd"]}
    body = json.dumps({"application": app(served.git_url, "chart")})
    assert [fetch(service.url + "/diff", body=body.ljust(size), headers=headers).status
            for size in (2 << 20, (2 << 20) + 1)] == [200, 413]


def test_without_a_server_the_live_application_and_the_policies_come_from_the_cluster(
        service, cluster, manifests, diff):
    live = app(manifests.url, "chart", "local", "other")
    cluster.api.apply(live, project_policy("other", namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}]))
    preview = diff(None, edited(live, helm={"valueFiles": ["large.yaml"]}), "--kubeconfig", cluster.kubeconfig)
    assert preview.lines("+") == ['size: "9"'] and not preview.report["allowed"]


@pytest.fixture(scope="module")
def looking(service, cluster, served):
    """An Application whose policy quotes what it sees. `team` and `foreign` each hold a budget."""
    seen = {"name": "seen", "jq": "$lookups.budgets == [] and $namespaceObject == null",
            "messageJq": '"saw \\([$namespaceObject.metadata.name, $lookups.budgets[].metadata.name] | join(" "))"'}
    cluster.api.namespaces("team", "foreign")
    cluster.api.apply(*(ref("policy/v1", "PodDisruptionBudget", f"of-{name}", name, spec={}) for name in ("team", "foreign")))
    cluster.api.apply(
        app_project("looking", sourceRepos=[served.url + "/*"], destinations=[{"server": "*", "namespace": "team"}]),
        project_policy("looking", lookups=[{"name": "budgets", "group": "policy", "kind": "PodDisruptionBudget"}],
                       require=[{"group": "apps", "kind": "Deployment", "validation": [seen]}]))
    cluster.api.apply(app_project("guarded"), project_policy("guarded", applications=[{"jq": "false"}]))
    Repository(served.folder / "open").commit({**FILES, "children/child.yaml": app("url", ".", "child", "guarded")})
    live = app(served.url + "/open", "base", "looking", "looking")
    cluster.api.apply(live)
    proposed = edited(live, kustomize={"namePrefix": "a-"})
    eventually(lambda: "saw" in service.diff(proposed, "reader", "kubernetes").stdout)
    return proposed


def messages_on_added(preview):
    return [finding["message"] for change in preview.report["changes"] if change["change"] == "add"
            for finding in change["findings"]]


def test_each_preview_lists_the_cluster_anew(service, cluster, looking, diff):
    assert messages_on_added(service.diff(looking, "reader", "kubernetes")) == ["saw team of-team"]
    cluster.api.apply(ref("policy/v1", "PodDisruptionBudget", "second", "team", spec={}))
    for preview in service.diff(looking, "reader", "kubernetes"), diff(None, looking, "--kubeconfig", cluster.kubeconfig):
        assert messages_on_added(preview) == ["saw team of-team second"]


def test_a_caller_learns_nothing_of_a_namespace_that_is_not_its_projects(service, looking):
    preview = service.diff(edited(looking, kustomize={"namespace": "foreign"}), "reader", "kubernetes")
    assert messages_on_added(preview) == [
        "the namespace foreign on https://kubernetes.default.svc is not among the project's destinations"]


def test_a_child_application_that_argocd_would_not_write_shows_no_other_projects_rules(service, looking):
    preview = service.diff(edited(looking, path="children", kustomize=None), "writer", "kubernetes")
    assert [finding["rule"] for finding in preview.changes["add Application child"]["findings"]] == ["destinations"]


def test_the_objects_of_this_cluster_do_not_stand_for_another(service, looking):
    moved = edited(looking, {"destination": {"server": "https://prod.example.com", "namespace": "team"}})
    preview = service.diff(moved, "writer", "kubernetes")
    assert messages_on_added(preview) == [] and "since it deploys to another cluster" in preview.stderr


def test_the_chart_passes_on_require_policy():
    objects = render({"requirePolicy": True, "diff": {"enabled": True, "tlsSecret": "diff-tls"}})
    pod = next(each["spec"]["template"]["spec"] for each in objects
               if (each["kind"], each["metadata"]["name"]) == ("Deployment", "projectgate-diff"))
    assert "--require-policy" in pod["containers"][0]["args"]


def test_the_chart_asks_for_a_certificate():
    assert "diff.tlsSecret" in helm_template({"diff": {"enabled": True}}, check=False).stderr


@pytest.fixture(scope="module")
def fleet(cluster, served):
    """A repository that both projects read. All that is project other's has "unseen" in its name."""
    made = Repository(served.folder / "locked/fleet")
    url = made.url = served.url + "/locked/fleet"
    made.by_file = application_set("by-file", url, git_generator(url, "files", "inputs/*.yaml"), "{{project}}",
                                   "{{folder}}", "{{name}}")
    made.listed = application_set("listed", url, git_generator(url, "files", "inputs/seen.yaml"), path="shared",
                                  generated="listed-{{name}}")
    made.commit({"shared/a.yaml": config_map("a"), "unseen/a.yaml": config_map("unseen"), "root/set.yaml": made.listed,
                 "inputs/seen.yaml": {"name": "seen", "project": "team", "folder": "shared"},
                 "inputs/other.yaml": {"name": "unseen-generated", "project": "other", "folder": "shared"},
                 "private/a.yaml": config_map("private", key=OUTSIDE), "private/input.yaml": {"name": OUTSIDE}})
    elsewhere = application_set("elsewhere", url + "-unseen", git_generator(url, "files", "inputs/other.yaml"), "other",
                                ".", "unseen-elsewhere")
    objects = [made.by_file, made.listed, elsewhere, app(url, "root", "root"), app(url, "shared", "unseen-touched", "other"),
               app(url, "unseen", "unseen-skipped", "other"), app(url, "missing", "unseen-broken", "other"),
               app(url + "-unseen", ".", "unseen-elsewhere", "other")]
    cluster.api.apply(secret("fleet", "argocd", {"argocd.argoproj.io/secret-type": "repository"}, url=url,
                             username="robot", password=FileServer.PASSWORD), *objects)
    return made


def entries(preview):
    return {each["name"].removeprefix("argocd/"): each for each in json.loads(preview.stdout)["applications"]}


def test_a_repository_s_preview_holds_no_trace_of_what_the_caller_may_not_see(service, fleet):
    propose(fleet, {"shared/a.yaml": config_map("a", size="99"), "missing/a.json": "{unseen",
                    "inputs/more.yaml": {"name": "unseen-added", "project": "other", "folder": "shared"}})
    everything = service.diff_repository(fleet.url, "pr", "admin")
    assert everything.code == 2 and "error" in entries(everything)["unseen-broken"]
    assert {"unseen-added", "unseen-generated", "unseen-touched"} < set(entries(everything))
    assert json.loads(everything.stdout)["skipped"] == 2

    preview = service.diff_repository(fleet.url, "pr", "reader")
    assert (preview.code, list(entries(preview)), preview.report["skipped"]) == (1, ["listed-seen", "seen"], 1)
    assert not preview.report["allowed"] and "unseen" not in preview.output
    assert "unseen-touched" in entries(service.diff_repository(fleet.url, "pr", "reader", "kubernetes"))

    hidden, absent = (service.diff_repository(fleet.url + end, "pr", "reader") for end in ("-unseen", "-absent"))
    hidden.assert_fails("no Application that you may see reads")
    assert hidden.stderr == absent.stderr.replace("-absent", "-unseen")


def test_get_access_reaches_no_other_file_through_a_generator(service, fleet):
    prying = application_set("listed", fleet.url, git_generator(fleet.url, "files", "private/input.yaml"),
                             path="private", generated="{{name}}")
    another = json.loads(json.dumps(prying).replace('"listed"', '"another"').replace("{{name}}", "x-{{name}}"))
    propose(fleet, {"inputs/seen.yaml": {"name": "seen", "project": "team", "folder": "private"},
                    "inputs/new.yaml": {"name": "fresh", "project": "team", "folder": "private"},
                    "root/set.yaml": [prying, another]}, "prying")
    assert {OUTSIDE, "x-" + OUTSIDE} < set(entries(service.diff_repository(fleet.url, "prying", "admin")))
    preview = service.diff_repository(fleet.url, "prying", "reader")
    assert OUTSIDE not in preview.output
    assert {name: each["ignored"] for name, each in entries(preview).items()} == {
        "root": [], "seen": ["spec.source.path"], "fresh": ["spec"], "listed (ApplicationSet)": ["spec"],
        "another (ApplicationSet)": ["spec"]}
    direct = service.diff(prying, "reader")
    direct.assert_fails("403")


def test_a_guess_at_a_hidden_name_is_not_confirmed(service, fleet):
    outputs = []
    for name in ("unseen-touched", "unseen-nothing"):
        propose(fleet, {"inputs/guess.yaml": {"name": name, "project": "team", "folder": "shared"}}, "guess")
        outputs.append(service.diff_repository(fleet.url, "guess", "reader").output.replace(name, "NAME"))
    assert outputs[0] == outputs[1] and "argocd/NAME" in outputs[0]


def test_a_hidden_set_that_breaks_fails_its_applications_without_its_words(service, fleet):
    propose(fleet, {"inputs/other.yaml": "{unseen"}, "broken")
    preview = service.diff_repository(fleet.url, "broken", "reader")
    assert preview.code == 2 and "cannot be expanded" in entries(preview)["seen"]["error"]
    assert not any(word in preview.output for word in ("unseen", "other.yaml", "by-file"))


def test_a_hidden_set_with_no_applications_gets_its_credentials_and_fails_when_it_breaks(service, cluster, served):
    made = Repository(served.folder / "locked/young")
    url = served.url + "/locked/young"
    made.commit({"own/a.yaml": config_map("a")})
    cluster.api.apply(secret("young", "argocd", {"argocd.argoproj.io/secret-type": "repo-creds"}, url=url,
                             username="robot", password=FileServer.PASSWORD), app(url, "own", "young"),
                      application_set("unseen", url, git_generator(url, "files", "inputs/*.yaml"), "{{project}}", "own",
                                      "{{name}}"))
    propose(made, {"inputs/new.yaml": {"name": "first", "project": "team"}})
    assert entries(service.diff_repository(url, "pr", "reader"))["first"]["change"] == "add"
    propose(made, {"inputs/new.yaml": "{unseen"})
    preview = service.diff_repository(url, "pr", "reader")
    assert (preview.code, list(entries(preview))) == (2, ["(any new one)"]) and "unseen" not in preview.output


def test_a_reader_previews_the_repair_of_a_broken_base(service, cluster, served):
    made = Repository(served.folder / "locked/repaired")
    url = served.url + "/locked/repaired"
    synced = made.commit({"a.yaml": config_map("a", key="old")})
    made.commit({"a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {broken"})
    propose(made, {"a.yaml": config_map("a", key="new")})
    live = app(url, ".", "repaired")
    live["status"] = {"history": [{"id": 0, "deployedAt": "2025-01-01T00:00:00Z", "revision": synced,
                                   "source": live["spec"]["source"]}]}
    cluster.api.apply(secret("repaired", "argocd", {"argocd.argoproj.io/secret-type": "repository"}, url=url,
                             username="robot", password=FileServer.PASSWORD), live)
    assert service.diff_repository(url, "pr", "reader").lines("-") == ["key: old"]


def test_an_old_client_is_told_of_a_denied_unchanged_object_in_a_warning(service, cluster, served):
    live = app(served.git_url, "chart", "too-large", helm={"values": "size: 99"})
    cluster.api.apply(live)
    headers = {"Authorization": "Bearer " + service.tokens["reader", "argocd"]}
    [warning] = fetch(service.url + "/diff", body={"application": live}, headers=headers).json["applications"][0]["warnings"]
    assert warning.startswith("ConfigMap team/too-large is unchanged, but: denied")
    assert service.diff(live, "reader").report["applications"][0]["warnings"] == []
