#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json/json_view.h"
#include "policy/model/settings.h"
#include "policy/request.h"

namespace projectgate {

constexpr std::string_view tracking_id_annotation = "argocd.argoproj.io/tracking-id";
constexpr std::string_view installation_id_annotation = "argocd.argoproj.io/installation-id";

// "instance:group/kind:namespace/name".
struct TrackingId {
  std::string instance;  // see instance_name()
  std::string group;
  std::string kind;
  std::string namespace_name;  // for a cluster-scoped object, the Application's destination
  std::string name;            // empty for a hook that has only a generateName

  bool operator==(const TrackingId&) const = default;
};

std::optional<TrackingId> parse_tracking_id(std::string_view text);
std::string format_tracking_id(const TrackingId& id);

// What tracking calls an Application: its name or, outside Argo CD's namespace, "namespace_name".
std::string instance_name(std::string_view namespace_name, std::string_view name, std::string_view argocd_namespace);

// The instance that the tracking id of `object` names or, under label tracking, its label; else "". An id that was
// copied from another object, or belongs to another installation, does not count.
std::string tracked_by(const JsonView& object, const ObjectKey& key, const Settings& settings);

// Whether `object` carries a tracking id or label, true or not.
bool has_tracking_id(const JsonView& object, const Settings& settings);

}  // namespace projectgate
