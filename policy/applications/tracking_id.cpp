#include "policy/applications/tracking_id.h"

#include "base/text.h"

namespace projectgate {
namespace {

bool id_refers_to(const TrackingId& id, const ObjectKey& key, std::string_view generate_name) {
  const bool generated = id.name.empty() && !generate_name.empty();
  return id.group == key.group && id.kind == key.kind && (generated || id.name == key.name) &&
         (key.namespace_name.empty() || id.namespace_name == key.namespace_name);
}

}  // namespace

std::optional<TrackingId> parse_tracking_id(std::string_view text) {
  // Only the first two colons separate: the names of RBAC objects hold more.
  const std::size_t first = text.find(':');
  if (first == std::string_view::npos) return std::nullopt;
  const std::size_t second = text.find(':', first + 1);
  if (second == std::string_view::npos) return std::nullopt;
  const auto type = split(text.substr(first + 1, second - first - 1), '/');
  const auto object = split(text.substr(second + 1), '/');
  if (type.size() != 2 || object.size() != 2) return std::nullopt;
  return TrackingId{std::string(text.substr(0, first)), std::string(type[0]), std::string(type[1]),
                    std::string(object[0]), std::string(object[1])};
}

std::string format_tracking_id(const TrackingId& id) {
  return fmt::format("{}:{}/{}:{}/{}", id.instance, id.group, id.kind, id.namespace_name, id.name);
}

std::string instance_name(std::string_view namespace_name, std::string_view name, std::string_view argocd_namespace) {
  if (namespace_name.empty() || namespace_name == argocd_namespace) return std::string(name);
  return fmt::format("{}_{}", namespace_name, name);
}

std::string tracked_by(const JsonView& object, const ObjectKey& key, const Settings& settings) {
  const JsonView metadata = object["metadata"];
  if (settings.tracking == TrackingMethod::label) {
    return std::string(metadata["labels"][settings.instance_label].text());
  }
  const JsonView annotations = metadata["annotations"];
  if (!settings.installation_id.empty() && annotations[installation_id_annotation].text() != settings.installation_id) {
    return {};
  }
  auto id = parse_tracking_id(annotations[tracking_id_annotation].text());
  if (!id || !id_refers_to(*id, key, metadata["generateName"].text())) return {};
  return std::move(id->instance);
}

bool has_tracking_id(const JsonView& object, const Settings& settings) {
  const JsonView metadata = object["metadata"];
  return !metadata["annotations"][tracking_id_annotation].is_null() ||
         (settings.tracking == TrackingMethod::label && !metadata["labels"][settings.instance_label].is_null());
}

}  // namespace projectgate
