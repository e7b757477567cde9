#include "base/compare/object_diff.h"

#include <nlohmann/json.hpp>

#include "base/compare/text_diff.h"
#include "base/json/document.h"

namespace projectgate {
namespace {

constexpr std::string_view secret_mask = "********";
constexpr std::string_view last_applied_annotation = "kubectl.kubernetes.io/last-applied-configuration";

// `counterpart` is the same field on the other side of a diff, or null.
void mask_value(Json& value, const Json& counterpart, std::string_view side) {
  const bool changed = !counterpart.is_null() && counterpart != value;
  value = changed ? fmt::format("{} ({})", secret_mask, side) : std::string(secret_mask);
}

Json mask_against(Json object, const Json& other, std::string_view side) {
  if (text_at(object, {"kind"}) != "Secret") return object;
  for (const char* field : {"data", "stringData"}) {
    if (value_at(object, {field}).is_null()) continue;
    Json& values = object[field];
    if (!values.is_object()) {
      mask_value(values, value_at(other, {field}), side);
      continue;
    }
    for (const auto& member : values.items()) mask_value(member.value(), value_at(other, {field, member.key()}), side);
  }
  const JsonPath last_applied = {"metadata", "annotations", last_applied_annotation};
  if (!value_at(object, last_applied).is_null()) {
    mask_value(object["metadata"]["annotations"][std::string(last_applied_annotation)], value_at(other, last_applied),
               side);
  }
  return object;
}

}  // namespace

Json mask_secret(const Json& object) {
  return mask_against(object, Json(), "");
}

std::string diff_objects(const Json& before, const Json& after, std::string_view label,
                         const std::function<Json(const Json&)>& conceal) {
  if (before == after) return "";
  const auto shown = [&](const Json& object, const Json& other, std::string_view side) {
    if (object.is_null()) return std::string();
    const Json masked = mask_against(object, other, side);
    return to_yaml(conceal ? conceal(masked) : masked);
  };
  return diff_texts(shown(before, after, "before"), shown(after, before, "after"), label);
}

}  // namespace projectgate
