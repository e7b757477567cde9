#include "lua/scripts/builtin_fields.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "base/text.h"

namespace projectgate::lua {
namespace {

struct FieldType {
  std::string_view description;
  bool (*matches)(const Json& value);
  std::vector<std::string_view> paths;  // "*" is each item of a list
};

const std::vector<FieldType>& builtin_field_types() {
  static const std::vector<FieldType> types = {
      {"a map",
       [](const Json& value) { return value.is_object(); },
       {"metadata", "metadata.annotations", "spec", "spec.updateStrategy", "spec.updateStrategy.rollingUpdate",
        "status", "status.loadBalancer", "status.conditions.*", "status.containerStatuses.*",
        "status.initContainerStatuses.*"}},
      {"a list",
       [](const Json& value) { return value.is_array(); },
       {"status.conditions", "status.containerStatuses", "status.initContainerStatuses",
        "status.loadBalancer.ingress"}},
      {"a whole number, without quotes",
       [](const Json& value) { return value.is_number() && value == std::trunc(value.get<double>()); },
       {"metadata.generation", "spec.replicas", "spec.updateStrategy.rollingUpdate.partition",
        "status.observedGeneration", "status.replicas", "status.readyReplicas", "status.currentReplicas",
        "status.updatedReplicas", "status.availableReplicas", "status.desiredNumberScheduled",
        "status.updatedNumberScheduled", "status.numberAvailable",
        "status.containerStatuses.*.state.terminated.exitCode",
        "status.initContainerStatuses.*.state.terminated.exitCode"}},
      {"true or false, without quotes", [](const Json& value) { return value.is_boolean(); }, {"spec.paused"}},
      {"a string; put it in quotes",
       [](const Json& value) { return value.is_string(); },
       {"status.message", "status.conditions.*.status", "status.conditions.*.reason", "status.conditions.*.message"}}};
  return types;
}

Result<void> check_field_type(const Json& value, std::span<const std::string_view> steps, const std::string& place,
                              const FieldType& type) {
  if (value.is_null()) return {};
  if (steps.empty()) {
    if (type.matches(value)) return {};
    return fail("{} must be {}", place.substr(1), type.description);
  }
  if (steps[0] != "*") {
    return check_field_type(value_at(value, {steps[0]}), steps.subspan(1), fmt::format("{}.{}", place, steps[0]), type);
  }
  for (std::size_t index = 0; const Json& item : items_at(value, {})) {
    TRY(check_field_type(item, steps.subspan(1), fmt::format("{}[{}]", place, index++), type));
  }
  return {};
}

}  // namespace

Result<void> check_builtin_fields(const Json& object) {
  for (const FieldType& type : builtin_field_types()) {
    for (const std::string_view path : type.paths) TRY(check_field_type(object, split(path, '.'), "", type));
  }
  return {};
}

}  // namespace projectgate::lua
