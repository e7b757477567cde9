#include "policy/offline/file_inventory.h"

#include <nlohmann/json.hpp>

#include <map>

#include "base/ranges.h"
#include "policy/apply/apply.h"
#include "policy/offline/unapplied.h"
#include "policy/plan/hook.h"

namespace projectgate {
namespace {

// A Scale names no kind, so the first workload of its name stands for it.
JsonView workload_named(const Request& scale, std::span<const JsonView> objects) {
  const auto found = std::ranges::find_if(objects, [&](const JsonView& object) {
    const ObjectKey key = key_of(object);
    return key.name == scale.name && key.namespace_name == scale.namespace_name && key.kind != "Scale" &&
           object["spec"]["replicas"].integer().has_value();
  });
  return found != objects.end() ? *found : JsonView();
}

// Each of `written` as it will be once applied to the object of its name, if there is one.
ListedInventory::Lister lister_of_applied(std::vector<JsonView> written, std::vector<JsonView> objects,
                                          const Defaults& defaults) {
  return [written = std::move(written), objects = std::move(objects), defaults](const GroupKind& of,
                                                                                const ListedInventory::Visit& visit) {
    std::map<std::pair<std::string_view, std::string_view>, JsonView> by_name;
    for (const JsonView& object : objects) {
      const ObjectKey key = key_of(object);
      if (key.is(of.group, of.kind)) by_name[{key.namespace_name, key.name}] = object;
    }
    for (const JsonView& manifest : written) {
      const ObjectKey key = key_of(manifest);
      if (!key.is(of.group, of.kind)) continue;
      const auto live = by_name.find({key.namespace_name, key.name});
      if (live == by_name.end() || live->second["apiVersion"] != manifest["apiVersion"]) {
        visit(manifest);
        continue;
      }
      visit(writes_of(manifest.to_json(), live->second.to_json(), ApplyMethod::client_side, defaults).back().object);
    }
    return Result<void>();
  };
}

}  // namespace

Result<std::vector<JsonView>> read_inventory(std::span<const Document> documents, RequestBuilder& builder) {
  for (const Document& document : documents) builder.learn(document.value());
  std::vector<JsonView> objects;
  objects.reserve(documents.size());
  for (const Document& document : documents) {
    const Json& object = document.value();
    const std::string group(group_of(api_version_in(object)));
    if (!builder.scopes.is_namespaced(group, kind_in(object))) {
      builder.scopes.add(group, kind_in(object), !namespace_in(object).empty());
    }
    objects.push_back(TRY(located_at(document.where, builder.build(Operation::create, object))).object);
  }
  return objects;
}

std::vector<Problem> unknown_lookups(const Snapshot& snapshot, std::string_view project, const Scopes& scopes) {
  const GovernedProject* governed = snapshot.projects->find(project);
  std::vector<Problem> problems;
  for (const Policy& policy : snapshot.projects->policies()) {
    if (governed != nullptr && !contains(governed->policies, &policy)) continue;
    for (const Lookup& lookup : policy.lookups) {
      if (scopes.is_namespaced(lookup.of.group, lookup.of.kind)) continue;
      problems.push_back(
          {"unknown-kind",
           fmt::format("{}.kind: the kind {} of the group {} is unknown; correct it, or add its CRD to the "
                       "policy files or the inventory",
                       lookup.field, lookup.of.kind, json_quoted(lookup.of.group)),
           lookup.where});
    }
  }
  return problems;
}

bool application_rules_read_cluster(const GovernedProject& governed) {
  return std::ranges::any_of(governed.policies, [](const Policy* policy) {
    const auto entries = policy->lists.entries(ListKind::applications);
    return !entries.empty() &&
           std::ranges::any_of(entries.front().validations, reads_cluster_objects, &Validation::rule);
  });
}

std::shared_ptr<const Overlay> use_inventory(std::vector<JsonView> objects, std::span<Request> requests,
                                             Snapshot& snapshot) {
  std::vector<JsonView> written;
  for (const Request& request : requests) {
    const JsonView& object = request.object;
    if (!object.is_null() && !request.name.empty() && !read_hook(object).is_hook && why_never_applied(object).empty()) {
      written.push_back(object);
    }
  }
  for (Request& request : requests) {
    if (!request.key().is("autoscaling", "Scale")) continue;
    request.scaled = workload_named(request, objects);
    if (request.scaled.is_null()) request.scaled = workload_named(request, written);
  }
  const std::shared_ptr<RuleEngine>& engine = snapshot.projects->shared_engine();
  snapshot.inventory = inventory_of(objects, engine);
  const auto lister = lister_of_applied(std::move(written), std::move(objects), snapshot.defaults);
  return std::make_shared<const Overlay>(Overlay{std::make_shared<const ListedInventory>(lister, engine)});
}

}  // namespace projectgate
