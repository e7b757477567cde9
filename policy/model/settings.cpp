#include "policy/model/settings.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/ranges.h"

namespace projectgate {
namespace {

// Argo CD reads an unquoted `true` or `1` as a string where it wants one.
std::string label_text(const Json& value) {
  return value.is_string() || value.is_null() ? text_at(value, {}) : to_text(value);
}

GlobalProject read_global_project(const Json& item) {
  GlobalProject global{label_text(value_at(item, {"projectName"}))};
  for (const auto& [key, value] : value_at(item, {"labelSelector", "matchLabels"}).items()) {
    global.selector.push_back({key, "In", {label_text(value)}});
  }
  for (const Json& term : items_at(item, {"labelSelector", "matchExpressions"})) {
    global.selector.push_back({text_at(term, {"key"}), text_at(term, {"operator"}), {}});
    for (const Json& value : items_at(term, {"values"})) global.selector.back().values.push_back(label_text(value));
  }
  return global;
}

bool is_valid_requirement(const LabelRequirement& term) {
  return term.values.empty() ? term.op == "Exists" || term.op == "DoesNotExist" : term.op == "In" || term.op == "NotIn";
}

}  // namespace

Result<Settings> read_settings(const Document& argocd_cm) {
  const Json& data = value_at(argocd_cm.value(), {"data"});
  Settings settings{.installation_id = text_at(data, {"installationID"})};

  const std::string tracking = text_at(data, {"application.resourceTrackingMethod"});
  if (tracking == "label") settings.tracking = TrackingMethod::label;
  if (tracking == "annotation+label") settings.tracking = TrackingMethod::annotation_and_label;
  if (std::string label = text_at(data, {"application.instanceLabelKey"}); !label.empty()) {
    settings.instance_label = std::move(label);
  }

  const Result<Json> globals = parse_yaml(text_at(data, {"globalProjects"}), "data.globalProjects");
  if (!globals) return fail_at(argocd_cm.locate("data.globalProjects"), "{}", describe(globals.error()));
  for (const Json& item : items_at(*globals, {})) {
    GlobalProject global = read_global_project(item);
    // Argo CD gives up on the rest of the list at a selector that it cannot read.
    if (!std::ranges::all_of(global.selector, is_valid_requirement)) break;
    settings.global_projects.push_back(std::move(global));
  }
  return settings;
}

bool applies_to(const GlobalProject& global, const std::map<std::string, std::string>& labels) {
  return std::ranges::all_of(global.selector, [&](const LabelRequirement& term) {
    const auto label = labels.find(term.key);
    const bool present = label != labels.end() && (term.values.empty() || contains(term.values, label->second));
    return present == (term.op == "In" || term.op == "Exists");
  });
}

}  // namespace projectgate
