#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "base/json/json_view.h"

namespace projectgate {

// For each key that either object has, its value in `before` and in `after`. A missing one is null.
inline std::map<std::string_view, std::pair<JsonView, JsonView>> paired_members(const JsonView& before,
                                                                                const JsonView& after) {
  std::map<std::string_view, std::pair<JsonView, JsonView>> values;
  for (const auto& [key, value] : before.members()) values[key].first = value;
  for (const auto& [key, value] : after.members()) values[key].second = value;
  return values;
}

}  // namespace projectgate
