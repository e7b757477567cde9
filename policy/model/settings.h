#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/json/document.h"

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

enum class TrackingMethod : std::uint8_t { annotation, label, annotation_and_label };

// What we use of argocd-cm.
struct Settings {
  TrackingMethod tracking = TrackingMethod::annotation;
  std::string instance_label = "app.kubernetes.io/instance";
  std::string installation_id;
  std::vector<GlobalProject> global_projects;

  bool operator==(const Settings&) const = default;
};

Result<Settings> read_settings(const Document& argocd_cm);

bool applies_to(const GlobalProject& global, const std::map<std::string, std::string>& labels);

}  // namespace projectgate
