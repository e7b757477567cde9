#include "diff/surroundings.h"

#include <nlohmann/json.hpp>

#include <set>

#include "base/text.h"
#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "policy/attribution/matches.h"
#include "policy/decide.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/file_inventory.h"
#include "policy/plan/hook.h"

namespace projectgate::diff {
namespace {

// Calls `visit` with each rule on the project's objects, and with the lookups that it may read.
void for_each_object_rule(const Context& context, const Application& application, const auto& visit) {
  const GovernedProject* governed = context.snapshot->projects->find(application.project);
  if (governed == nullptr) return;
  const auto visit_lists = [&](const EntryLists& lists, std::span<const Lookup> lookups) {
    lists.for_each_validation([&](const Entry& entry, const Validation& validation) {
      if (&entry != lists.entries(ListKind::applications).data()) visit(validation.rule, lookups);
    });
  };
  visit_lists(governed->project.lists, {});
  for (const Policy* policy : governed->policies) visit_lists(policy->lists, policy->lookups);
}

// "name" or "server", if a rule reads that of $cluster and the preview does not know it; else "".
std::string missing_cluster_half(const Context& context, const Application& application) {
  const Cluster& cluster = application.cluster;
  const std::string half = cluster.name == unknown_half ? "name" : cluster.server == unknown_half ? "server" : "";
  bool is_read = false;
  for_each_object_rule(context, application, [&](const Rule& rule, std::span<const Lookup>) {
    if (!reads(rule, RuleVariable::cluster)) return;
    const FieldSelection& read = fields_read(rule, RuleVariable::cluster);
    is_read = is_read || read.whole || read.each || read.members.contains(half);
  });
  return is_read ? half : "";
}

bool deploys_to_argocds_cluster(const Context& context, const Application& application) {
  return deploys_to(application, context.snapshot->options.cluster);
}

bool sees_destination(const Context& context, const Application& application) {
  return context.has_inventory_files || (context.cluster && deploys_to_argocds_cluster(context, application));
}

// A hook may not stay, and one that says `Skip` is never written.
bool is_lasting(const JsonView& manifest) {
  const Hook hook = read_hook(manifest);
  return !hook.is_hook && !hook.is_skipped;
}

// `successor` is the manifest that takes its place, or null.
bool is_pruned(const JsonView& manifest, const JsonView& successor) {
  if (read_hook(manifest).is_hook || (!successor.is_null() && !read_hook(successor).is_hook)) return false;
  return !contains(annotation_items(manifest, sync_options_annotation), "Prune=false");
}

// The Namespace as `CreateNamespace=true` leaves it, or null if the sync does not write it.
Json created_namespace(const Json& application, const Snapshot& snapshot) {
  const std::string name = text_at(application, {"spec", "destination", "namespace"});
  const SharedSource& source = snapshot.projects->context_sources().namespaces;
  const Json& policy = value_at(application, {"spec", "syncPolicy"});
  if (!source || name.empty() || !contains(texts_at(policy, {"syncOptions"}), "CreateNamespace=true")) return {};

  // If the Namespaces cannot be listed, the rule that reads them says so.
  const auto found = snapshot.inventory->find(source, {.name = name}, Waiting::for_load);
  const Json& managed = value_at(policy, {"managedNamespaceMetadata"});
  if (!found || (!found->empty() && managed.is_null())) return {};
  Json object = found->empty() ? Json::object() : parse_json(found->front()->text).value_or(Json::object());
  object.merge_patch({{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", name}}}});
  for (const char* map : {"labels", "annotations"}) {
    for (const auto& [key, value] : text_map_at(managed, {map})) object["metadata"][map][key] = value;
  }
  return object;
}

Json without_state(Json application) {
  application.erase("status");
  application.erase("operation");
  return application;
}

}  // namespace

Surroundings::Surroundings(const Context& context, const Json& application)
    : application_(located(context, application)),
      snapshot_(*context.snapshot),
      candidate_{.project = application_.project,
                 .app = app_name(application_, snapshot_.options.argocd_namespace),
                 .cluster = application_.cluster} {
  GateOptions& options = snapshot_.options;
  options.is_spoke = !deploys_to_argocds_cluster(context, application_);
  if (options.is_spoke) options.cluster = application_.cluster;
  if (!missing_cluster_half(context, application_).empty()) {
    // The rule must fail, and not compare a made-up name.
    options.cluster = summary_of(application).cluster;
    candidate_.cluster = {};
  }
  // The live side has the tracking ids of this name. In no project, it leaves judge_write() to say who manages what.
  snapshot_.applications.put({.name = application_.name,
                              .namespace_name = application_.namespace_name,
                              .project = "",
                              .cluster = {},
                              .destination_namespace = ""});

  const auto no_objects = inventory_of({}, snapshot_.projects->shared_engine());
  if (!sees_destination(context, application_)) snapshot_.inventory = no_objects;
  if (context.render.shared) {
    Snapshot blind = snapshot_;
    blind.inventory = no_objects;
    blind.options.is_spoke = true;  // or an Application among the manifests would show the rules of any project
    without_cluster_ = std::make_shared<const Snapshot>(std::move(blind));
  }
}

Result<Surroundings> Surroundings::after_sync(const Context& context, const Side& from, const Side& to,
                                              const RequestBuilder& requests) {
  Surroundings surroundings(context, to.application);
  surroundings.candidate_.application = TRY(JsonView::from(without_state(to.application)));
  if (!context.snapshot->projects->cluster_sources().empty()) {
    const bool stays = located(context, from.application).cluster == surroundings.application_.cluster;
    TRY(surroundings.overlay_with(from, to, stays, requests));
  }
  return surroundings;
}

// Argo CD never sends a write that the AppProject forbids, so no denial would tell the tenant what stands around it.
bool Surroundings::is_open_to_caller(const Request& request) const {
  return !without_cluster_ || argocd_permits(application_, {request, snapshot_, Role::controller, request.key()});
}

Result<void> Surroundings::overlay_with(const Side& from, const Side& to, bool removes, RequestBuilder requests) {
  const auto add = [&](const std::string& namespace_name, const Json& manifest, std::vector<JsonView>& objects) {
    requests.default_namespace = namespace_name;
    // A manifest that is no object is refused where it is judged.
    const auto request = requests.build(Operation::create, manifest);
    if (request && !request->name.empty() && is_open_to_caller(*request)) objects.push_back(request->object);
  };
  std::vector<JsonView> written;
  std::vector<JsonView> removed;
  if (const Json created = created_namespace(to.application, snapshot_); !created.is_null()) add("", created, written);
  for (const auto& [identity, manifest] : to.objects) {
    if (is_lasting(TRY(JsonView::from(manifest.value())))) add(identity.namespace_name, manifest.value(), written);
  }
  for (const auto& [identity, manifest] : from.objects) {
    const auto next = to.objects.find(identity);
    const JsonView successor = next == to.objects.end() ? JsonView() : TRY(JsonView::from(next->second.value()));
    if (removes && is_pruned(TRY(JsonView::from(manifest.value())), successor)) {
      add(identity.namespace_name, manifest.value(), removed);
    }
  }
  const std::shared_ptr<RuleEngine>& engine = snapshot_.projects->shared_engine();
  candidate_.overlay = std::make_shared<const Overlay>(
      Overlay{inventory_of(std::move(written), engine), inventory_of(std::move(removed), engine)});
  return {};
}

JudgedObject Surroundings::judge_write(const Request& request, bool manages_old_object) const {
  Attribution attribution = attributed_to(candidate_);
  attribution.candidates.front().manages_old_object = manages_old_object;
  return judge(request, attribution, is_open_to_caller(request) ? &snapshot_ : without_cluster_.get());
}

Result<JudgedObject> judge_application(const Context& context, const Json& live, const Json& proposed,
                                       const RequestBuilder& requests) {
  const bool exists = !live.is_null() && qualified_name(live) == qualified_name(proposed);
  const Json before = exists ? without_state(live) : Json();
  const Request request =
      TRY(requests.build(exists ? Operation::update : Operation::create, without_state(proposed), &before));
  Snapshot snapshot = *context.snapshot;
  if (!snapshot.inventory) snapshot.inventory = inventory_of({}, snapshot.projects->shared_engine());
  return judge(request, {.kind = Attribution::Kind::application}, &snapshot);
}

bool rules_read_surroundings(const Context& context, const Application& application) {
  bool found = false;
  for_each_object_rule(context, application, [&](const Rule& rule, std::span<const Lookup>) {
    found = found || reads_cluster_objects(rule) || reads(rule, RuleVariable::application);
  });
  return found;
}

Result<void> check_surroundings(const Context& context, const Application& application, const Scopes& scopes,
                                std::vector<std::string>& warnings) {
  const bool is_shared = context.render.shared;
  const bool sees = sees_destination(context, application);
  // Another cluster may have kinds that this one lacks, and a caller of the service cannot add them.
  if ((sees || !is_shared) && context.snapshot->projects->find(application.project) != nullptr) {
    TRY(refuse_problems(unknown_lookups(*context.snapshot, application.project, scopes)));
  }
  if (const std::string half = missing_cluster_half(context, application); !half.empty()) {
    warnings.push_back(fmt::format("rules read $cluster.{}, which is unknown; {}", half,
                                   is_shared ? "add the cluster to Argo CD" : "pass --known-cluster NAME=URL"));
  }

  std::set<std::string> unseen;
  for_each_object_rule(context, application, [&](const Rule& rule, std::span<const Lookup> lookups) {
    if (reads(rule, RuleVariable::namespace_object)) unseen.insert("$namespaceObject");
    for (const Lookup& lookup : lookups) {
      if (reads_lookup(rule, lookup.name)) unseen.insert("$lookups." + lookup.name);
    }
  });
  if (!sees && !unseen.empty()) {
    warnings.push_back(fmt::format("{} can see only this Application's manifests, since {}{}", join(unseen, ", "),
                                   context.cluster ? "it deploys to another cluster" : "no cluster is read",
                                   is_shared ? "" : "; pass --inventory with the destination's objects"));
  }
  const GovernedProject* governed = context.snapshot->projects->find(application.project);
  if (!context.snapshot->inventory && governed != nullptr && application_rules_read_cluster(*governed)) {
    warnings.emplace_back(
        "the rules on Applications can see no other object, since no cluster is read; pass --inventory");
  }
  return {};
}

}  // namespace projectgate::diff
