#include "diff/sync_writes.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/ranges.h"
#include "diff/access/authorize.h"
#include "diff/application_fields.h"
#include "diff/surroundings.h"
#include "policy/apply/last_applied.h"
#include "policy/offline/unapplied.h"
#include "policy/plan/planned_writes.h"
#include "policy/plan/sync_step.h"

namespace projectgate::diff {
namespace {

// Whoever syncs by hand may choose to prune, and that is the only way to carry out a removal.
bool may_prune(const Json& sync_policy) {
  const Json& automated = value_at(sync_policy, {"automated"});
  return !automated.is_object() || value_at(automated, {"enabled"}) == false || true_at(automated, {"prune"});
}

Result<Plan> plan_of(const Context& context, const Side& side, const RequestBuilder& requests) {
  const Json& policy = value_at(side.application, {"spec", "syncPolicy"});
  const Json asked = {{"sync", {{"prune", may_prune(policy)}, {"syncOptions", texts_at(policy, {"syncOptions"})}}}};
  SyncOperation operation = read_sync_operation(TRY(JsonView::from(side.application)), TRY(JsonView::from(asked)), {});
  operation.cluster = located(context, side.application).cluster;
  operation.ignored.clear();  // IgnoredDifferences knows more of them

  std::vector<std::string> manifests;
  for (const auto& [identity, manifest] : side.objects) manifests.push_back(to_text(manifest.value()));
  Plan plan = TRY(make_plan(std::make_shared<const SyncOperation>(std::move(operation)), std::move(manifests),
                            *context.snapshot, {}));
  plan.scopes = requests.scopes;
  plan.defaults = requests.defaults;
  for (PlannedObject& object : plan.objects) {
    const std::string group(group_of(object.api_version));
    if (!plan.scopes.is_namespaced(group, object.kind)) plan.scopes.add(group, object.kind, true);
    if (object.namespace_name.empty()) object.namespace_name = "default";
  }
  return plan;
}

bool deletes_its_objects(const Json& application) {
  return std::ranges::any_of(texts_at(application, {"metadata", "finalizers"}), [](const std::string& each) {
    return each.starts_with("resources-finalizer.argocd.argoproj.io");
  });
}

class SyncPlanner {
 public:
  SyncPlanner(const Context& context, const Side& live, const Side& proposed, RequestBuilder requests,
              const IgnoredDifferences& ignored)
      : context_(context),
        snapshot_(*context.snapshot),
        live_(live),
        next_(proposed.application.is_null() ? live : proposed),
        is_deletion_(proposed.application.is_null()),
        application_(located(context, next_.application)),
        requests_(std::move(requests)),
        ignored_(ignored),
        reader_(context, application_) {}

  Result<std::vector<SyncedObject>> run() {
    learn_cluster_crds();
    plan_ = TRY(plan_of(context_, next_, requests_));
    TRY(find_old_objects());
    for (const auto& [identity, manifest] : next_.objects) identities_.emplace(to_text(manifest.value()), identity);
    for (const PlannedObject& object : plan_.objects) TRY(add_object(object));
    for (const auto& [identity, old] : old_) {
      if (!old.object.is_null() && removes(old.object)) TRY(add_removal(identity, old));
    }
    return std::move(synced_);
  }

 private:
  void learn_cluster_crds() {
    std::set<std::pair<std::string, std::string>> asked;
    for (const Side* side : {&live_, &next_}) {
      for (const auto& [identity, manifest] : side->objects) {
        if (requests_.defaults.covers(api_version_in(manifest.value()), identity.kind)) continue;
        if (asked.insert({identity.group, identity.kind}).second) {
          requests_.defaults.learn(reader_.find_crd(identity.group, identity.kind));
        }
      }
    }
  }

  Result<void> find_old_objects() {
    const bool stays =
        !live_.application.is_null() && located(context_, live_.application).cluster == application_.cluster;
    if (stays) old_ = left_by(TRY(plan_of(context_, live_, requests_)), snapshot_);
    if (sees_destination(context_, application_) && snapshot_.inventory) TRY(consult_inventory());

    for (const PlannedObject& object : plan_.objects) {
      if (object.is_generated) continue;
      const ObjectIdentity identity = identity_of(key_in(plan_, object));
      old_.try_emplace(identity);
      reader_.read(object.api_version, identity, old_);
    }
    for (const auto& [identity, old] : old_) {
      if (!old.object.is_null()) reader_.read(std::string(old.object["apiVersion"].text()), identity, old_);
    }
    // What an earlier change left behind is pruned with this one.
    for (const Json& each : items_at(live_.application, {"status", "resources"})) {
      const ObjectIdentity identity{text_at(each, {"namespace"}), kind_in(each), text_at(each, {"group"}),
                                    text_at(each, {"name"})};
      reader_.read((identity.group.empty() ? "" : identity.group + "/") + text_at(each, {"version"}), identity, old_);
    }

    for (const auto& [identity, old] : old_) {
      // The destination's Namespace may be the inventory's, and hold what others have set.
      const bool is_rendered =
          old.origin != OldObjectOrigin::cluster && !(has_listed_namespace_ && identity == destination());
      found_.add(identity.key(), old.object.is_null() ? "null" : old.object.to_text(), is_rendered);
    }
    return {};
  }

  ObjectIdentity destination() const { return {"", "Namespace", "", application_.destination_namespace}; }

  // What rules look up also tells how old an object is, and whether the destination's Namespace exists.
  Result<void> consult_inventory() {
    for (auto& [identity, old] : old_) {
      for (const SharedSource& source : snapshot_.projects->cluster_sources()) {
        if (!identity.key().is(source->of.group, source->of.kind)) continue;
        const Json listed = find_listed(source, identity).value_or(Json());
        const Json& created = value_at(listed, {"metadata", "creationTimestamp"});
        if (created.is_null()) continue;
        Json object = old.object.to_json();
        object["metadata"]["creationTimestamp"] = created;
        old.object = TRY(JsonView::from(object));
      }
    }
    const SharedSource& namespaces = snapshot_.projects->context_sources().namespaces;
    if (!namespaces || std::ranges::none_of(plan_.objects, &PlannedObject::is_destination)) return {};
    auto listed = find_listed(namespaces, destination());
    if (!listed) return {};
    has_listed_namespace_ = true;
    old_[destination()] = {};
    if (listed->is_null()) return {};
    listed->merge_patch({{"apiVersion", "v1"}, {"kind", "Namespace"}, {"metadata", {{"name", destination().name}}}});
    old_[destination()].object = TRY(JsonView::from(*listed));
    return {};
  }

  // Null if there is no such object; nothing if that is unknown.
  std::optional<Json> find_listed(const SharedSource& source, const ObjectIdentity& identity) const {
    const auto found = snapshot_.inventory->find(
        source, {.namespace_name = identity.namespace_name, .name = identity.name}, Waiting::for_load);
    if (!found) return std::nullopt;
    return found->empty() ? Json() : parse_json(found->front()->text).value_or(Json::object());
  }

  Result<void> add_object(PlannedObject object) {
    const ObjectIdentity placed = identity_of(key_in(plan_, object));
    SyncedObject synced{.identity = object.is_destination ? placed : identities_.extract(object.manifest).mapped()};
    const OldObject old = object.is_generated ? OldObject() : old_.at(placed);
    synced.origin = old.origin;
    Json manifest = TRY(parse_json(object.manifest));
    if (!why_never_applied(TRY(JsonView::from(manifest))).empty()) {
      // An object that gains `Skip` is neither written nor pruned, so rules go on seeing it.
      if (object.hook.is_skipped && !is_deletion_ && old.origin != OldObjectOrigin::skipped) {
        synced.lasting = old.object;
        synced_.push_back(std::move(synced));
      }
      return {};
    }
    // This also refuses what is no Kubernetes object.
    const Request creation = TRY(written(Operation::create, synced.identity, manifest));

    if (object.hook.is_hook && !object.hook.runs_in_sync()) {
      synced.writes = {creation};
      synced.waits_for_deletion = !is_deletion_;
    } else if (is_deletion_) {
      return {};
    } else if (!is_passed_over(object, synced.identity, old)) {
      if (respects_ignored_differences(next_.application) && !old.object.is_null() && !object.hook.is_hook &&
          !object.is_destination) {
        manifest = ignored_.with_live_values(placed.key(), manifest, old.object.to_json());
        object.manifest = to_text(manifest);
      }
      TRY(add_writes(object, manifest, synced));
      if (old.origin == OldObjectOrigin::skipped) synced.writes.insert(synced.writes.begin(), creation);
    }
    if (!object.hook.is_hook && !object.is_generated) {
      synced.lasting = synced.writes.empty() ? old.object : synced.writes.back().object;
    }
    synced_.push_back(std::move(synced));
    return {};
  }

  Result<void> add_writes(const PlannedObject& object, const Json& manifest, SyncedObject& synced) {
    // Its scope and its old object are known, so there is one way to write it, and nothing waits for the write.
    auto ways = possible_writes({plan_, found_, application_, snapshot_}, object);
    for (PlannedWrite& write : ways.front()) {
      Request& request = synced.writes.emplace_back(std::move(write.request));
      if (context_.as_written) request = TRY(written(request.operation, synced.identity, manifest));
      request.actor = requests_.actor;
    }
    return {};
  }

  // The plan compares every field, but Argo CD takes an object for synced if only ignored ones differ.
  bool is_passed_over(const PlannedObject& object, const ObjectIdentity& identity, const OldObject& old) const {
    if (!plan_.operation->has_option("ApplyOutOfSyncOnly=true") || object.hook.is_hook || object.is_destination ||
        old.object.is_null()) {
      return false;
    }
    const ObjectKey key = key_in(plan_, object);
    const Json before = old.object.to_json();
    const Json manifest = manifest_to_apply(plan_, object, key, old.object, snapshot_);
    const auto writes = writes_of(manifest, before, ApplyMethod::client_side, plan_.defaults);
    const auto compared = [&](Json side) {
      side["metadata"].erase("managedFields");
      if (side["metadata"]["annotations"].is_object()) side["metadata"]["annotations"].erase(last_applied_key);
      return ignored_.without_ignored(key, std::move(side));
    };
    const auto rendered = live_.objects.find(identity);
    // Without a last-applied annotation, an apply does not show which fields the manifest has dropped.
    const bool drops_nothing =
        rendered != live_.objects.end() && ignored_.without_ignored(key, rendered->second.value()) ==
                                               ignored_.without_ignored(key, next_.objects.at(identity).value());
    return drops_nothing && old.origin != OldObjectOrigin::skipped &&
           compared(before) == compared(writes.back().object.to_json());
  }

  bool removes(const JsonView& object) const {
    if (!object["metadata"]["deletionTimestamp"].is_null()) return false;
    if (!is_deletion_) return prunes(plan_, object, snapshot_);
    const ObjectKey key = key_of(object);
    const std::string instance =
        instance_name(application_.namespace_name, application_.name, snapshot_.options.argocd_namespace);
    return deletes_its_objects(live_.application) && !key.is_crd() &&
           tracked_by(object, key, snapshot_.settings) == instance &&
           !contains(annotation_items(object, sync_options_annotation), "Delete=false");
  }

  Result<void> add_removal(const ObjectIdentity& identity, const OldObject& old) {
    const Request request = context_.as_written ? TRY(written(Operation::remove, identity, old.object.to_json()))
                                                : make_request(Operation::remove, {}, old.object, requests_.actor);
    synced_.push_back({.identity = identity, .writes = {request}, .origin = old.origin, .is_removed = true});
    return {};
  }

  // A write straight from the manifests, with no apply in between.
  Result<Request> written(Operation operation, const ObjectIdentity& identity, const Json& manifest) {
    const auto rendered = live_.objects.find(identity);
    const Json& before = rendered == live_.objects.end() ? manifest : rendered->second.value();
    requests_.default_namespace = identity.namespace_name;
    return requests_.build(operation, operation == Operation::remove ? before : manifest, &before);
  }

  const Context& context_;
  const Snapshot& snapshot_;
  const Side& live_;
  const Side& next_;
  bool is_deletion_;
  Application application_;
  RequestBuilder requests_;
  const IgnoredDifferences& ignored_;
  DestinationReader reader_;

  Plan plan_;
  OldObjects old_;
  LiveObjects found_;  // `old_`, as a plan reads it
  bool has_listed_namespace_ = false;
  std::multimap<std::string, ObjectIdentity> identities_;  // by the manifest's text
  std::vector<SyncedObject> synced_;
};

}  // namespace

Result<std::vector<SyncedObject>> sync_writes(const Context& context, const Side& live, const Side& proposed,
                                              RequestBuilder requests, const IgnoredDifferences& ignored) {
  return SyncPlanner(context, live, proposed, std::move(requests), ignored).run();
}

bool respects_ignored_differences(const Json& application) {
  return contains(texts_at(application, {"spec", "syncPolicy", "syncOptions"}), "RespectIgnoreDifferences=true");
}

}  // namespace projectgate::diff
