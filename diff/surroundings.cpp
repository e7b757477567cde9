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
#include "policy/plan/judge_plan.h"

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

Json without_state(Json application) {
  application.erase("status");
  application.erase("operation");
  return application;
}

// The destination, as it will be once the Application is synced.
class Surroundings {
 public:
  Surroundings(const Context& context, const Json& application);

  void learn(const Context& context, const Json& live, std::span<const SyncedObject> objects);
  JudgedObject judge_write(const Request& request, OldObjectOrigin origin) const;

 private:
  // Whether the caller may learn what rules see around this write.
  bool is_open_to_caller(const Request& request) const;
  void overlay_with(std::span<const SyncedObject> objects);
  void learn_owners(const Context& context, std::span<const SyncedObject> objects);

  Application application_;
  Snapshot snapshot_;
  Candidate candidate_;
  bool has_moved_ = false;
  std::shared_ptr<const Snapshot> without_cluster_;  // set in the service
  Snapshot with_owners_;                             // for objects that were read from the cluster
};

Surroundings::Surroundings(const Context& context, const Json& application)
    : application_(located(context, application)),
      snapshot_(*context.snapshot),
      candidate_{.project = application_.project,
                 .app = app_name(application_, snapshot_.options.argocd_namespace),
                 .cluster = application_.cluster,
                 .application = JsonView::from(without_state(application)).value_or(JsonView())} {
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

void Surroundings::learn(const Context& context, const Json& live, std::span<const SyncedObject> objects) {
  if (!live.is_null()) {
    const Application current = summary_of(live);
    has_moved_ = current.project != application_.project;
    application_.listed = current.listed;
  }
  if (!snapshot_.projects->cluster_sources().empty()) overlay_with(objects);
  learn_owners(context, objects);
}

// Argo CD never sends a write that the AppProject forbids, so no denial would tell the tenant what stands around it.
bool Surroundings::is_open_to_caller(const Request& request) const {
  return !without_cluster_ || argocd_permits(application_, {request, snapshot_, Role::controller, request.key()});
}

void Surroundings::overlay_with(std::span<const SyncedObject> objects) {
  std::vector<JsonView> written;
  std::vector<JsonView> removed;
  for (const SyncedObject& each : objects) {
    const JsonView& object = each.is_removed ? each.writes.front().old_object : each.lasting;
    if (object.is_null() || !is_open_to_caller(make_request(Operation::create, object, {}, {}))) continue;
    (each.is_removed ? removed : written).push_back(object);
  }
  const std::shared_ptr<RuleEngine>& engine = snapshot_.projects->shared_engine();
  candidate_.overlay = std::make_shared<const Overlay>(
      Overlay{inventory_of(std::move(written), engine), inventory_of(std::move(removed), engine)});
}

void Surroundings::learn_owners(const Context& context, std::span<const SyncedObject> objects) {
  with_owners_ = snapshot_;
  with_owners_.applications.put(application_);
  const std::string& home = snapshot_.options.argocd_namespace;
  std::set<std::string> asked = {"", instance_name(application_.namespace_name, application_.name, home)};
  for (const SyncedObject& each : objects) {
    if (each.origin != OldObjectOrigin::cluster || each.writes.empty()) continue;
    const std::string instance = tracked_by(each.writes.front().old_object, each.identity.key(), snapshot_.settings);
    if (!asked.insert(instance).second) continue;
    const std::size_t at = instance.find('_');
    const Json owner =
        context.find_live(at == std::string::npos ? home : instance.substr(0, at), instance.substr(at + 1))
            .value_or(Json());
    if (!owner.is_null()) with_owners_.applications.put(summary_of(owner));
  }
}

JudgedObject Surroundings::judge_write(const Request& request, OldObjectOrigin origin) const {
  if (origin == OldObjectOrigin::cluster) {
    Attribution attribution = attribute_planned(request, application_, with_owners_);
    if (!attribution.candidates.empty()) attribution.candidates = {candidate_};
    return judge(request, attribution, &with_owners_);
  }
  Attribution attribution = attributed_to(candidate_);
  attribution.candidates.front().manages_old_object = origin == OldObjectOrigin::rendered && !has_moved_;
  return judge(request, attribution, is_open_to_caller(request) ? &snapshot_ : without_cluster_.get());
}

}  // namespace

bool sees_destination(const Context& context, const Application& application) {
  return context.has_inventory_files || (context.cluster && deploys_to_argocds_cluster(context, application));
}

Verdicts judge_sync(const Context& context, const Json& live, const Json& proposed,
                    std::span<const SyncedObject> objects) {
  Surroundings surroundings(context, proposed.is_null() ? live : proposed);
  surroundings.learn(context, live, objects);
  Verdicts verdicts;
  for (const SyncedObject& object : objects) {
    for (const Request& write : object.writes) {
      JudgedObject judged = surroundings.judge_write(write, object.origin);
      if (object.waits_for_deletion) {
        judged.allowed = true;
        for (Finding& finding : judged.findings) finding.mode = std::max(finding.mode, Mode::warn);
      }
      add_verdict(verdicts[object.identity], std::move(judged));
    }
  }
  return verdicts;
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
