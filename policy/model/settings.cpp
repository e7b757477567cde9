#include "policy/model/settings.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/ranges.h"
#include "policy/model/glob.h"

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

// Argo CD syncs nothing while it cannot parse these, so they need no error here.
Json yaml_setting(const Json& data, std::string_view key) {
  return parse_yaml(text_at(data, {key}), "argocd-cm").value_or(Json());
}

std::vector<ResourceFilter> read_filters(const Json& list) {
  std::vector<ResourceFilter> filters;
  for (const Json& item : items_at(list, {})) {
    filters.push_back({texts_at(item, {"apiGroups"}), texts_at(item, {"kinds"}), texts_at(item, {"clusters"})});
  }
  return filters;
}

// "apps_Deployment", "Service" or "all".
KindPattern customized_kind(const std::string& name, char separator) {
  if (name == "all") return {"*", "*"};
  const std::size_t at = name.find(separator);
  return at == std::string::npos ? KindPattern{"", name} : KindPattern{name.substr(0, at), name.substr(at + 1)};
}

std::vector<KindPattern> read_ignored_differences(const Json& data) {
  constexpr std::string_view prefix = "resource.customizations.ignoreDifferences.";
  std::vector<KindPattern> kinds;
  for (const auto& [key, value] : members_of(data)) {
    if (key.starts_with(prefix)) kinds.push_back(customized_kind(key.substr(prefix.size()), '_'));
  }
  const Json in_one_key = yaml_setting(data, "resource.customizations");
  for (const auto& [key, value] : members_of(in_one_key)) {
    if (!value_at(value, {"ignoreDifferences"}).is_null()) kinds.push_back(customized_kind(key, '/'));
  }
  return kinds;
}

bool any_glob_matches(const std::vector<std::string>& globs, std::string_view text) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return destination_glob_matches(glob, text); });
}

}  // namespace

bool KindPattern::matches(const ObjectKey& key) const {
  return destination_glob_matches(group, key.group) && destination_glob_matches(kind, key.kind);
}

Result<Settings> read_settings(const Document& argocd_cm) {
  const Json& data = value_at(argocd_cm.value(), {"data"});
  Settings settings{.installation_id = text_at(data, {"installationID"}),
                    .exclusions = read_filters(yaml_setting(data, "resource.exclusions")),
                    .inclusions = read_filters(yaml_setting(data, "resource.inclusions")),
                    .ignored_differences = read_ignored_differences(data)};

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

bool is_excluded(const Settings& settings, const ObjectKey& key, std::string_view server) {
  if (key.group == "events.k8s.io" || key.group == "metrics.k8s.io" || key.is("", "Event") ||
      key.is("coordination.k8s.io", "Lease")) {
    return true;
  }
  const auto covers_cluster = [&](const ResourceFilter& filter) {
    return server.empty() || any_glob_matches(filter.clusters, server);
  };
  const auto covers = [&](const ResourceFilter& filter) {
    return covers_cluster(filter) && any_glob_matches(filter.groups, key.group) &&
           (filter.kinds.empty() || contains(filter.kinds, "*") || contains(filter.kinds, key.kind));
  };
  return std::ranges::any_of(settings.exclusions, covers) ||
         (std::ranges::any_of(settings.inclusions, covers_cluster) &&
          std::ranges::none_of(settings.inclusions, covers));
}

bool is_valid_requirement(const LabelRequirement& term) {
  return term.values.empty() ? term.op == "Exists" || term.op == "DoesNotExist" : term.op == "In" || term.op == "NotIn";
}

bool selects(std::span<const LabelRequirement> selector, const std::map<std::string, std::string>& labels) {
  return std::ranges::all_of(selector, [&](const LabelRequirement& term) {
    const auto label = labels.find(term.key);
    const bool present = label != labels.end() && (term.values.empty() || contains(term.values, label->second));
    return present == (term.op == "In" || term.op == "Exists");
  });
}

}  // namespace projectgate
