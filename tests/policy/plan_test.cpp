#include <doctest/doctest.h>

#include <map>

#include "base/text.h"
#include "policy/decide.h"
#include "policy/plan/judge_plan.h"
#include "policy/plan/planned_writes.h"
#include "tests/policy/attribution_cases.h"

namespace projectgate::plan_test {

using namespace attribution_cases;
using Texts = std::vector<std::string>;

constexpr const char* in_shared = "destination: {name: in-cluster, namespace: shared}";

std::shared_ptr<const Plan> plan_of(const Application& application, const Texts& manifests, const Snapshot& snapshot) {
  Texts rendered;
  for (const std::string& manifest : manifests) rendered.push_back(view_of(manifest).to_text());
  return std::make_shared<const Plan>(make_plan(application.sync.value().operation, rendered, snapshot, {}).value());
}

// A ConfigMap with these annotations, as argocd-server renders it for the Application `a`.
std::string config_map(const std::string& name, const std::string& annotations = "", const std::string& data = "") {
  return fmt::format(
      "{{apiVersion: v1, kind: ConfigMap, data: {{{}}}, metadata: {{name: {}, namespace: shared, annotations: "
      "{{argocd.argoproj.io/tracking-id: 'a:/ConfigMap:shared/{}', {}}}}}}}",
      data, name, name, annotations);
}

struct Judged {
  std::string name;
  Texts manifests;
  std::string expected;  // the objects with findings
  std::string sync = {};
  Texts live = {};
  std::string spec = in_shared;
};

// `entries` are the `require` list of team-a's policy. `documents` are further ones for the snapshot.
void check_plans(const std::string& entries, const std::vector<Judged>& cases, Texts documents = {}) {
  documents.push_back(
      "{apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy, metadata: {name: team-a, namespace: argocd}, "
      "spec: {lookups: [{name: maps, group: '', kind: ConfigMap}], require: [" +
      entries + "]}}");
  Snapshot snapshot = snapshot_with(documents);
  for (const Judged& each : cases) {
    INFO(each.name);
    std::vector<JsonView> cluster;
    cluster.reserve(each.live.size());
    for (const std::string& text : each.live) cluster.push_back(view_of(text));
    snapshot.inventory = inventory_of(cluster, snapshot.projects->shared_engine());
    const std::string app =
        App{.name = "a", .project = "team-a", .sync = "revision: r1, " + each.sync, .spec = each.spec};
    const Application application = read_starting_application(view_of(app));
    LiveObjects live;
    for (const std::string& text : each.live) {
      const JsonView object = view_of(text);
      live.add(key_of(object), object.to_text());
    }
    const PlanVerdict verdict =
        judge_plan(*plan_of(application, each.manifests, snapshot), live, application, snapshot, {});
    CHECK(join(verdict.findings, ", ", [](const JudgedObject& object) { return object.name; }) == each.expected);
    CHECK(verdict.allowed == each.expected.empty());
  }
}

std::string requiring(const std::string& jq, const std::string& fields = "") {
  return fmt::format("{{group: '*', kind: '*', validation: [{{jq: '{}'}}], {}}}", jq, fields);
}

// clang-format off
TEST_CASE("a plan's lookups hold the cluster as it will be") {
  const std::string web = config_map("web");
  const std::string budget = config_map("budget");
  const std::string rule = requiring(R"(any($lookups.maps[]; .metadata.name == "budget"))", "name: web");
  check_plans(rule, {
      {"what is neither there nor planned is missing", {web}, "web"},
      {"what is planned counts", {web, budget}, ""},
      {"so does what is there", {web}, "", "", {budget}},
      {"unless it is pruned", {web}, "web", "prune: true", {budget}},
      {"a hook does not count", {web, config_map("budget", "argocd.argoproj.io/hook: PreSync")}, "web"},
      {"nor what the sync does not select", {web, budget}, "web", "resources: [{kind: ConfigMap, name: web}]"},
      {"another cluster's objects wait for the write", {web}, "", "", {}, "destination: {name: prod, namespace: shared}"}});
}

TEST_CASE("a plan knows the half of another cluster that the Application names") {
  const std::string on_prod = "destination: {name: prod, namespace: shared}";
  check_plans(requiring(R"($cluster.name != "prod")"), {{"by name", {config_map("a")}, "a", "", {}, on_prod}});
  check_plans(requiring(R"($cluster.server == "x")"), {{"by server", {config_map("a")}, "", "", {}, on_prod}});
}

TEST_CASE("a plan holds what Argo CD would write, and nothing else") {
  const Texts hooks = {
      config_map("after", "argocd.argoproj.io/hook: SyncFail"), config_map("helm", "helm.sh/hook: 'test, pre-upgrade'"),
      config_map("plain"), config_map("skip", "argocd.argoproj.io/hook: Skip"), config_map("test", "helm.sh/hook: test"),
      config_map("delete", "argocd.argoproj.io/hook: PostDelete")};
  const std::string creates = "syncOptions: [CreateNamespace=true]";
  const std::string managed = std::string(in_shared) + ", syncPolicy: {managedNamespaceMetadata: {labels: {a: b}}}";
  const std::string space = object("/Namespace:/shared");
  check_plans(requiring("false"), {
      {"hooks", hooks, "after, helm, plain"},
      {"apply only", hooks, "plain", "syncStrategy: {apply: {}}"},
      {"selective", {config_map("one"), config_map("two"), hooks[0]}, "two", "resources: [{kind: ConfigMap, name: two}]"},
      {"excluded", {object("/Endpoints:shared/web")}, ""},
      {"generated name", {"{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-}}"}, "run-"},
      {"unchanged", {config_map("same")}, "same", "", {config_map("same")}},
      {"only what is out of sync", {config_map("changed", "", "a: c"), config_map("same", "", "a: b")}, "changed",
       "syncOptions: [ApplyOutOfSyncOnly=true]", {config_map("changed", "", "a: b"), config_map("same", "", "a: b")}},
      {"an existing Namespace", {}, "", creates, {space}},
      {"a Namespace with managed metadata", {}, "shared", creates, {space}, managed},
  }, {"{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, "
      "data: {resource.exclusions: '[{apiGroups: [\"\"], kinds: [Endpoints]}]'}}"});
}

TEST_CASE("a plan's deletions are judged") {
  const std::string old = config_map("old");
  const std::string forced = config_map("old", "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'");
  check_plans(requiring("false", "operations: [DELETE]"), {
      {"pruned", {}, "old", "prune: true", {old}},
      {"left without prune", {}, "", "", {old}},
      {"kept by its annotation", {}, "", "prune: true", {config_map("old", "argocd.argoproj.io/sync-options: Prune=false")}},
      {"skipped in the source", {config_map("old", "argocd.argoproj.io/hook: Skip")}, "", "prune: true", {old}},
      {"a forced replace", {forced}, "old", "", {old}},
      {"a forced replace of what may not exist", {forced}, ""},
      {"a hook that is cleaned up",
       {config_map("hook", "argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookSucceeded")}, "hook"},
  });
}

TEST_CASE("what a plan cannot know waits for the write") {
  const std::string secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {key: ++++++++}}";
  const std::string service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}";
  const std::string widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}";
  const std::string plain = config_map("plain");
  check_plans(requiring(".data.key == null"), {{"masked", {secret}, ""}, {"not masked", {config_map("c", "", "key: v")}, "c"}});
  check_plans(requiring(".type != \"Opaque\""), {{"a Secret's other fields", {secret}, "login"}});
  check_plans(requiring(".spec.clusterIP != null"), {{"assigned", {service}, ""}});
  check_plans(requiring(".spec.color != null"), {{"a default of an unknown CRD", {widget}, ""}});
  check_plans(requiring(".spec.size > 1"), {{"a field that is there", {widget}, "w"}});
  check_plans(requiring("$user == \"x\""), {{"the user", {plain}, ""}});
  check_plans(requiring("false", "preflight: false"), {{"no preflight", {plain}, ""}});
  check_plans(requiring("false", "operations: [UPDATE]"), {{"unlisted", {plain}, ""}, {"live", {plain}, "plain", "", {plain}}});
}
// clang-format on

const std::string crd = "apiextensions.k8s.io/CustomResourceDefinition:/protected";

std::string protected_crd(const std::string& group) {
  return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: protected}, "
         "spec: {group: " +
         group + "}}";
}

// The owner and a tenant that may not write the CRD both sync. Only the owner lists it.
struct TwoSyncs {
  GateOptions options = {};
  std::string owners_sync = "revision: r1";
  std::map<std::string, Texts> manifests = {{"owner", {protected_crd("owned")}}, {"tenant", {}}};

  // `written` is the manifest whose creation is under review.
  std::string outcome(const std::string& written) const {
    const Snapshot snapshot = snapshot_with(
        {App{"owner", "platform", {crd}, owners_sync}, App{"tenant", "team-a", {}, compared_revision}}, options);
    const Application& owner = *snapshot.applications.find_instance("owner", "argocd");
    const auto plan = plan_of(owner, {written}, snapshot);
    Request request = possible_writes({*plan, {}, owner, snapshot}, plan->objects.front()).front().front().request;
    request.actor.user = std::string("system:serviceaccount:") + controller;
    const Attribution attribution = attribute(request, snapshot, {}, [&](const Application& application, bool) {
      const auto found = manifests.find(application.name);
      return KnownPlan{found == manifests.end() ? nullptr : plan_of(application, found->second, snapshot)};
    });
    const Verdict verdict = decide(request, attribution, snapshot);
    return summary(attribution, verdict) + (verdict.allowed ? ": allowed" : ": denied");
  }
};

TEST_CASE("a write belongs to the Application whose plan explains it") {
  TwoSyncs syncs;
  CHECK(syncs.outcome(protected_crd("owned")) == "owner: allowed");
  CHECK(syncs.outcome(protected_crd("other")) == "owner, tenant: denied");
  syncs.manifests["tenant"] = {protected_crd("other"), protected_crd("other")};
  CHECK(syncs.outcome(protected_crd("other")) == "tenant: denied");
  syncs.manifests["tenant"] = {protected_crd("owned")};
  CHECK(syncs.outcome(protected_crd("owned")) == "owner: allowed");
}

TEST_CASE("a dry run's plan explains nothing") {
  const TwoSyncs syncs{.owners_sync = "revision: r1, dryRun: true"};
  CHECK(syncs.outcome(protected_crd("owned")) == "owner, tenant: denied");
}

TEST_CASE("an owner with no plan is judged by the lists, unless unplanned syncs are denied") {
  TwoSyncs syncs{.manifests = {}};
  CHECK(syncs.outcome(protected_crd("owned")) == "owner: allowed");
  syncs.options.denies_unplanned = true;
  CHECK(syncs.outcome(protected_crd("owned")) == "owner, tenant: denied");
}

TEST_CASE("a later commit leaves a running sync its list") {
  const auto at = [](const std::string& compared, const std::string& listed, const std::string& started) {
    return read_application(view_of(fmt::format(
        "{{metadata: {{name: a}}, spec: {{source: {{path: .}}}}, status: {{sync: {{revision: {}}}, resources: "
        "[{{kind: Pod, name: {}}}], operationState: {{phase: Running, startedAt: {}, operation: {{sync: {{revision: "
        "r1}}}}}}}}}}",
        compared, listed, started)));
  };
  const Application before = at("r1", "old", "noon");
  Application same_run = at("r2", "new", "noon");
  Application next_run = at("r2", "new", "night");
  remember_list(same_run, before);
  remember_list(next_run, before);
  CHECK_FALSE(same_run.sync.value().stale_list);
  CHECK(same_run.lists({"", "Pod", "", "old"}));
  CHECK(next_run.sync.value().stale_list);
}

}  // namespace projectgate::plan_test
