#include "policy/plan/planned_writes.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/json/paired_members.h"
#include "base/ranges.h"
#include "policy/apply/last_applied.h"
#include "policy/evaluation/harmless_update.h"
#include "policy/plan/sync_step.h"

namespace projectgate {
namespace {

// argocd-server turns a Secret's values, and the annotations that are configured as sensitive, into plus signs.
void hide_masked(const JsonView& object, Unknowns& unknowns) {
  if (!key_of(object).is_secret()) return;
  unknowns.hidden.push_back({"data"});
  for (const auto& [key, value] : object["metadata"]["annotations"].members()) {
    if (key == last_applied_key || value.text().starts_with("++++")) {
      unknowns.hidden.push_back({"metadata", "annotations", std::string(key)});
    }
  }
}

// Lists are hidden whole.
void hide_changes(const JsonView& before, const JsonView& after, FieldPath& path, Unknowns& unknowns) {
  if (!before.is_object() || !after.is_object()) {
    if (before != after) unknowns.hidden.push_back(path);
    return;
  }
  for (const auto& [key, pair] : paired_members(before, after)) {
    path.emplace_back(key);
    hide_changes(pair.first, pair.second, path, unknowns);
    path.pop_back();
  }
}

// For an object that stands in for the live one of its name.
void hide_content(const JsonView& object, Unknowns& unknowns) {
  unknowns.old_object = true;
  unknowns.hidden = {{"metadata", "labels"}, {"metadata", "annotations"}, {"status"}};
  for (const auto& [key, value] : object.members()) {
    if (key != "apiVersion" && key != "kind" && key != "metadata") unknowns.hidden.push_back({std::string(key)});
  }
}

// An apply that changes nothing leaves the managedFields as they are. Without them, it would pass for a change to
// only those, which no rule judges.
void keep_field_owners(Request& request) {
  const JsonView owners = request.old_object["metadata"]["managedFields"];
  if (owners.is_null() || !is_harmless_update(request)) return;
  Json object = request.object.to_json();
  object["metadata"]["managedFields"] = owners.to_json();
  request.object = JsonView::from(object).value_or(request.object);
}

// Argo CD appends the revision, the phase and the time to a hook's prefix; the API server, five letters to any other.
std::string generated_name(const PlannedObject& object, const SyncOperation& operation) {
  if (!object.hook.is_hook) return object.name + "xxxxx";
  const std::string revision =
      operation.has_several_sources || operation.revisions.empty() ? "" : operation.revisions[0];
  return fmt::format("{}{}-{}-{}", object.name, revision.substr(0, 7), object.hook.phase,
                     std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()));
}

// One object, with its scope settled.
class ObjectWrites {
 public:
  ObjectWrites(const PlanContext& context, const PlannedObject& object, bool namespaced)
      : context_(context),
        operation_(*context.plan.operation),
        object_(object),
        name_(object.is_generated ? generated_name(object, operation_) : object.name),
        key_(object.key(namespaced)) {
    key_.name = name_;
  }
  ObjectWrites(const ObjectWrites&) = delete;

  std::vector<PlannedWrites> possibilities() const {
    const std::optional<JsonView> live = object_.is_generated ? JsonView() : context_.live.find(key_);
    if (object_.hook.is_hook && (object_.hook.deleted_before_creation || object_.is_generated)) {
      return {hook_writes(live)};
    }
    if (object_.is_destination && operation_.namespace_metadata.empty() && !(live && live->is_null())) return {{}};
    if (live) return {with_cleanup(applied_to(*live))};
    PlannedWrites created = applied_to({});
    PlannedWrites updated = applied_to_unknown(created.back().request.object);
    return {with_cleanup(std::move(created)), with_cleanup(std::move(updated))};
  }

 private:
  PlannedWrites applied_to(const JsonView& live) const {
    const Plan& plan = context_.plan;
    const Json manifest = manifest_to_apply(plan, object_, key_, live, context_.snapshot);
    ApplyMethod method = apply_method(operation_, manifest, live);
    // Argo CD would own every field of a rendered object, so only the manifest's stay. Roles are still reconciled
    // first.
    if (method == ApplyMethod::server_side && !live.is_null() && context_.live.is_rendered(key_)) {
      method = key_.group == "rbac.authorization.k8s.io" ? ApplyMethod::client_side : ApplyMethod::replace;
    }
    PlannedWrites writes;
    for (AppliedWrite& each : writes_of(manifest, live.to_json(), method, plan.defaults)) {
      PlannedWrite& write = writes.emplace_back(
          PlannedWrite{make_request(each.operation, std::move(each.object), std::move(each.old_object), {})});
      add_unknowns(write.request, write.unknowns);
    }
    if (!writes.empty()) keep_field_owners(writes.back().request);
    if (operation_.has_option("ApplyOutOfSyncOnly=true") && !live.is_null() && !object_.hook.is_hook &&
        !object_.is_destination && !context_.live.is_rendered(key_) && !changes(manifest, live)) {
      writes.clear();
    }
    return writes;
  }

  bool changes(const Json& manifest, const JsonView& live) const {
    const auto writes = writes_of(manifest, live.to_json(), ApplyMethod::client_side, context_.plan.defaults);
    Unknowns changed;
    FieldPath path;
    hide_changes(live, writes.back().object, path, changed);
    return std::ranges::any_of(changed.hidden, [](const FieldPath& each) {
      return !each.empty() && each.back() != last_applied_key && each.back() != "managedFields";
    });
  }

  void add_unknowns(const Request& request, Unknowns& unknowns) const {
    hide_masked(request.subject(), unknowns);
    if (request.operation == Operation::remove) return;
    unknowns.defaults = !context_.plan.defaults.covers(object_.api_version, object_.kind);
    // A field that an update leaves out stays out, except on a Service.
    if (request.operation == Operation::create || key_.is("", "Service")) {
      unknowns.assigned = assigned_fields(key_.group, key_.kind);
    }
    if (request.operation == Operation::update && may_keep_live_fields(operation_, key_, context_.snapshot.settings)) {
      FieldPath path;
      hide_changes(request.old_object, request.object, path, unknowns);
    }
  }

  // If the object exists, all that is known of it is what the manifest will set.
  PlannedWrites applied_to_unknown(const JsonView& stand_in) const {
    PlannedWrites writes = applied_to(stand_in);
    for (PlannedWrite& write : writes) {
      write.unknowns.old_object = true;
      write.unknowns.assigned = assigned_fields(key_.group, key_.kind);
      if (write.request.operation == Operation::remove) hide_content(stand_in, write.unknowns);
      if (object_.is_destination) {
        append(write.unknowns.assigned, std::vector<FieldPath>{{"metadata", "labels"}, {"metadata", "annotations"}});
      }
    }
    return writes;
  }

  // argocd-server shows no live hook, but the Application lists those that exist.
  PlannedWrites hook_writes(const std::optional<JsonView>& live) const {
    PlannedWrites writes = with_cleanup(applied_to({}));
    if (live && !live->is_null()) {
      writes.insert(writes.begin(), planned_deletion(*live));
    } else if (!live && context_.application.lists(key_)) {
      const JsonView stand_in = writes.front().request.object;
      hide_content(stand_in, writes.insert(writes.begin(), planned_deletion(stand_in))->unknowns);
    }
    return writes;
  }

  PlannedWrites with_cleanup(PlannedWrites writes) const {
    if (!object_.hook.deleted_on_success || writes.empty()) return writes;
    const PlannedWrite& last = writes.back();
    PlannedWrite cleanup{make_request(Operation::remove, {}, last.request.object, {}), last.unknowns};
    cleanup.unknowns.old_object = true;
    writes.push_back(std::move(cleanup));
    return writes;
  }

  const PlanContext& context_;
  const SyncOperation& operation_;
  const PlannedObject& object_;
  std::string name_;
  ObjectKey key_;
};

}  // namespace

std::vector<PlannedWrites> possible_writes(const PlanContext& context, const PlannedObject& object) {
  const std::string_view group = group_of(object.api_version);
  std::optional<bool> scope = context.plan.scopes.is_namespaced(group, object.kind);
  if (!scope) scope = context.live.is_namespaced(group, object.kind);

  std::vector<PlannedWrites> possibilities;
  for (const bool namespaced : {true, false}) {
    if (scope && *scope != namespaced) continue;
    // Without a destination namespace, Argo CD refuses a namespaced object by itself.
    if (!context.plan.applies(object, namespaced) || (scope == true && object.namespace_name.empty())) return {{}};
    append(possibilities, ObjectWrites(context, object, namespaced).possibilities());
  }
  return possibilities;
}

PlannedWrite planned_deletion(const JsonView& live) {
  PlannedWrite write{make_request(Operation::remove, {}, live, {})};
  hide_masked(live, write.unknowns);
  return write;
}

}  // namespace projectgate
