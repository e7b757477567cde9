#include "policy/plan/plan_overlay.h"

#include <nlohmann/json.hpp>

#include "policy/plan/sync_step.h"

namespace projectgate {
namespace {

using Visit = ListedInventory::Visit;

bool is_namespaced_in(const Plan& plan, const PlannedObject& object) {
  return plan.scopes.is_namespaced(group_of(object.api_version), object.kind).value_or(true);
}

std::vector<const PlannedObject*> lasting_objects(const Plan& plan, const GroupKind& of) {
  std::vector<const PlannedObject*> objects;
  for (const PlannedObject& object : plan.of_kind(of.kind)) {
    if (group_of(object.api_version) != of.group || object.hook.is_hook || object.is_generated) continue;
    if (plan.applies(object, is_namespaced_in(plan, object))) objects.push_back(&object);
  }
  return objects;
}

JsonView as_created(const Plan& plan, const PlannedObject& object) {
  Json manifest = parse_json(object.manifest).value_or(Json::object());
  if (is_namespaced_in(plan, object)) {
    manifest["metadata"]["namespace"] = object.namespace_name;
  } else {
    manifest["metadata"].erase("namespace");
  }
  plan.defaults.apply(manifest);
  return JsonView::from(manifest).value_or(JsonView());
}

// Going by the Namespaces that are kept for $namespaceObject.
bool is_missing_namespace(const PlannedObject& object, const Snapshot& snapshot) {
  const SharedSource& source = snapshot.projects->context_sources().namespaces;
  if (!object.key(false).is_namespace() || !source || !snapshot.inventory) return false;
  const auto found = snapshot.inventory->find(source, {.name = object.name}, Waiting::for_load);
  return found && found->empty();
}

void list_written(const PlanContext& context, const GroupKind& of, const Visit& visit) {
  for (const PlannedObject* object : lasting_objects(context.plan, of)) {
    const PlannedWrites likeliest = possible_writes(context, *object).front();
    if (!likeliest.empty()) {
      visit(likeliest.back().request.object);
    } else if (is_missing_namespace(*object, context.snapshot)) {
      visit(as_created(context.plan, *object));
    }
  }
}

void list_pruned(const PlanContext& context, const GroupKind& of, const Visit& visit) {
  context.live.for_each([&](const JsonView& object) {
    if (key_of(object).is(of.group, of.kind) && prunes(context.plan, object, context.snapshot)) visit(object);
    return true;
  });
}

}  // namespace

std::shared_ptr<const Plan> share_plan(Plan plan, std::shared_ptr<RuleEngine> engine) {
  const auto shared = std::make_shared<Plan>(std::move(plan));
  const auto lister = [&owner = *shared](const GroupKind& of, const Visit& visit) {
    for (const PlannedObject* object : lasting_objects(owner, of)) {
      // CreateNamespace leaves a Namespace that exists as it is, or adds to it.
      if (!object->is_destination) visit(as_created(owner, *object));
    }
    return Result<void>();
  };
  shared->overlay = std::make_shared<const Overlay>(
      Overlay{.written = std::make_shared<ListedInventory>(lister, std::move(engine)), .is_bare = true});
  return shared;
}

SyncedCluster synced_cluster(const PlanContext& context) {
  const auto inventory_by = [&](auto* list) {
    const auto lister = [&context, list](const GroupKind& of, const Visit& visit) {
      list(context, of, visit);
      return Result<void>();
    };
    return std::make_shared<const ListedInventory>(lister, context.snapshot.projects->shared_engine());
  };
  SyncedCluster synced{std::make_shared<const Overlay>(Overlay{inventory_by(list_written), inventory_by(list_pruned)})};
  if (!context.snapshot.projects->context_sources().namespaces) return synced;
  for (const PlannedObject* object : lasting_objects(context.plan, {"", "Namespace"})) {
    if (possible_writes(context, *object).size() > 1 && !is_missing_namespace(*object, context.snapshot)) {
      synced.unknown_namespaces.insert(object->name);
    }
  }
  return synced;
}

}  // namespace projectgate
