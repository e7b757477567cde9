#include "policy/plan/live_objects.h"

namespace projectgate {

void LiveObjects::add(const ObjectKey& key, std::string json, bool is_rendered) {
  if (is_rendered) rendered_.emplace(key.group, key.kind, key.namespace_name, key.name);
  objects_.insert_or_assign(Name(key.group, key.kind, key.namespace_name, key.name), std::move(json));
}

bool LiveObjects::is_rendered(const ObjectKey& key) const {
  return rendered_.contains(Name(key.group, key.kind, key.namespace_name, key.name));
}

std::optional<JsonView> LiveObjects::find(const ObjectKey& key) const {
  const auto found = objects_.find(Name(key.group, key.kind, key.namespace_name, key.name));
  if (found == objects_.end()) return std::nullopt;
  const auto object = JsonView::parse(found->second);
  return object ? std::optional(*object) : std::nullopt;
}

std::optional<bool> LiveObjects::is_namespaced(std::string_view group, std::string_view kind) const {
  const auto first = objects_.lower_bound(Name(group, kind, "", ""));
  if (first == objects_.end()) return std::nullopt;
  const auto& [its_group, its_kind, namespace_name, name] = first->first;
  return its_group == group && its_kind == kind ? std::optional(!namespace_name.empty()) : std::nullopt;
}

}  // namespace projectgate
