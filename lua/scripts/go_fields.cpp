#include "lua/scripts/go_fields.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace projectgate::lua {

const Json& go_field(const Json& value, std::string_view key) {
  const Json& exact = value_at(value, {key});
  if (!exact.is_null()) return exact;
  const std::string wanted = lower_case(key);
  for (const auto& [name, member] : members_of(value)) {
    if (lower_case(name) == wanted) return member;
  }
  return exact;
}

std::string go_text(const Json& value, std::string_view key) {
  const Json& field = go_field(value, key);
  return field.is_number() || field.is_boolean() ? to_text(field) : text_at(field, {});
}

}  // namespace projectgate::lua
