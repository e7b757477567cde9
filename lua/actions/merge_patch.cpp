#include "lua/actions/merge_patch.h"

#include <nlohmann/json.hpp>

namespace projectgate::lua {

Json merge_patch_between(const Json& before, const Json& after) {
  if (!before.is_object() || !after.is_object()) return after;
  Json patch = Json::object();
  for (const auto& [key, value] : members_of(before)) {
    if (!after.contains(key)) patch[key] = nullptr;
  }
  for (const auto& [key, value] : members_of(after)) {
    const Json& old_value = value_at(before, {key});
    if (value != old_value) patch[key] = merge_patch_between(old_value, value);
  }
  return patch;
}

}  // namespace projectgate::lua
