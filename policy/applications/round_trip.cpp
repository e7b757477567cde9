#include "policy/applications/round_trip.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/json/paired_members.h"

namespace projectgate {
namespace {

bool is_zero_value(const JsonView& value) {
  if (value.is_object()) {
    return std::ranges::all_of(value.members(), [](const auto& member) { return is_zero_value(member.second); });
  }
  if (value.is_array()) return value.items().empty();
  return !value.is_true() && value.text().empty() && value.integer().value_or(0) == 0;
}

// Argo CD keeps these as they are, since here a false or an empty value is not the same as none.
bool is_kept_verbatim(std::string_view key, const JsonView& value) {
  return key == "enabled" || key == "automated" || (key == "valuesObject" && !value.members().empty());
}

// Whether Argo CD may leave the member out.
bool may_be_dropped(std::string_view key, const JsonView& value) {
  if (value.is_null()) return true;
  if (is_kept_verbatim(key, value)) return false;
  if (!value.is_object()) return is_zero_value(value);
  return std::ranges::all_of(value.members(), [](const auto& each) { return may_be_dropped(each.first, each.second); });
}

// Whether Argo CD may fill the member in. Any other `{}` can switch something on, as `automated: {}` does.
bool may_be_added(std::string_view parent, std::string_view key, const JsonView& value) {
  // Up to 3.3, every `directory` is written with its `jsonnet`.
  if (parent == "directory" && key == "jsonnet") return value.is_object() && value.members().empty();
  return value.is_string() && value.text().empty();
}

// `key` is that of the two values or, for items, of their lists.
bool is_written_back(std::string_view key, const JsonView& before, const JsonView& after) {
  if (before.is_array() && after.is_array()) {
    return std::ranges::equal(before.items(), after.items(),
                              [&](const JsonView& was, const JsonView& is) { return is_written_back(key, was, is); });
  }
  if (!before.is_object() || !after.is_object() || key == "valuesObject") return before == after;

  return std::ranges::all_of(paired_members(before, after), [&](const auto& member) {
    const std::string_view name = member.first;
    const auto& [was, is] = member.second;
    if (key == "spec" && name == "project" && was.text().empty() && is.text() == "default") return true;
    if (is.is_null()) return may_be_dropped(name, was);
    return was.is_null() ? may_be_added(key, name, is) : is_written_back(name, was, is);
  });
}

}  // namespace

bool is_same_spec(const JsonView& before, const JsonView& after) {
  return is_written_back("spec", before, after);
}

Json without_empty_values(const JsonView& value) {
  Json kept;
  for (const auto& [key, member] : value.members()) {
    // To Helm, a false or an empty value is not the same as none.
    Json rest = key == "valuesObject" && !member.members().empty() ? member.to_json() : without_empty_values(member);
    if (!rest.is_null()) kept[std::string(key)] = std::move(rest);
  }
  for (const JsonView& item : value.items()) kept.push_back(without_empty_values(item));
  return value.is_object() || value.is_array() || is_zero_value(value) ? kept : value.to_json();
}

}  // namespace projectgate
