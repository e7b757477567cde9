#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "policy/request.h"

namespace projectgate {

struct LabelRequirement {
  std::string key;
  std::string op;  // In, NotIn, Exists or DoesNotExist
  std::vector<std::string> values;

  bool operator==(const LabelRequirement&) const = default;
};

struct GlobalProject {
  std::string name;
  std::vector<LabelRequirement> selector;

  bool operator==(const GlobalProject&) const = default;
};

// Two globs.
struct KindPattern {
  std::string group;
  std::string kind;

  bool matches(const ObjectKey& key) const;
  bool operator==(const KindPattern&) const = default;
};

// An entry of resource.exclusions or resource.inclusions. An empty list means any.
struct ResourceFilter {
  std::vector<std::string> groups;
  std::vector<std::string> kinds;
  std::vector<std::string> clusters;

  bool operator==(const ResourceFilter&) const = default;
};

enum class TrackingMethod : std::uint8_t { annotation, label, annotation_and_label };

// What we use of argocd-cm.
struct Settings {
  TrackingMethod tracking = TrackingMethod::annotation;
  std::string instance_label = "app.kubernetes.io/instance";
  std::string installation_id;
  std::vector<GlobalProject> global_projects;
  std::vector<ResourceFilter> exclusions = {};
  std::vector<ResourceFilter> inclusions = {};
  std::vector<KindPattern> ignored_differences = {};  // the kinds that have any

  bool operator==(const Settings&) const = default;
};

Result<Settings> read_settings(const Document& argocd_cm);

// Whether Argo CD leaves the kind out of every sync to `server`. If that is unknown (""), whether it may.
bool is_excluded(const Settings& settings, const ObjectKey& key, std::string_view server);

bool is_valid_requirement(const LabelRequirement& term);
bool selects(std::span<const LabelRequirement> selector, const std::map<std::string, std::string>& labels);

}  // namespace projectgate
