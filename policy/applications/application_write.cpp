#include "policy/applications/application_write.h"

#include <nlohmann/json.hpp>

#include "policy/applications/round_trip.h"
#include "policy/attribution/identity.h"

namespace projectgate {
namespace {

// Without those by which Argo CD's parts signal to each other.
std::map<std::string_view, std::string_view> chosen_annotations(const JsonView& application) {
  std::map<std::string_view, std::string_view> chosen;
  for (const auto& [key, value] : application["metadata"]["annotations"].members()) {
    const bool is_signal =
        key.starts_with("argocd.argoproj.io/refresh") || key.starts_with("argocd.argoproj.io/hydrate") ||
        key == "notified.notifications.argoproj.io" || key == "argocd.argoproj.io/application-set-refresh" ||
        key == "argocd.argoproj.io/deletion-approved";
    if (!is_signal) chosen.emplace(key, value.text());
  }
  return chosen;
}

// Argo CD writes an operation back with empty values added.
bool is_another_sync(const JsonView& before, const JsonView& after) {
  return after["sync"].is_object() &&
         (!before["sync"].is_object() || without_empty_values(after) != without_empty_values(before));
}

// Until the status says that an operation is over, the controller runs the copy there in place of `operation`.
JsonView resumed_operation(const JsonView& application) {
  const JsonView state = application["status"]["operationState"];
  const std::string_view phase = state["phase"].text();
  const bool is_over = phase == "Succeeded" || phase == "Failed" || phase == "Error";
  return is_over || !application["operation"].is_object() ? JsonView() : state["operation"];
}

// An Application has no status subresource, so whoever may edit one can write its status.
bool plants_sync_in_status(const Request& request, const GateOptions& options) {
  const Role role = role_of(request.actor.user, options);
  return (role == Role::outsider || role == Role::impersonated) &&
         is_another_sync(resumed_operation(request.old_object), resumed_operation(request.object));
}

}  // namespace

bool starts_sync(const Request& request) {
  return request.key().is("argoproj.io", "Application") &&
         is_another_sync(request.old_object["operation"], request.object["operation"]);
}

std::optional<Request> write_of_resumed_sync(const Request& request) {
  const JsonView resumed = resumed_operation(request.object);
  if (!is_another_sync(request.object["operation"], resumed)) return std::nullopt;
  Json application = request.object.to_json();
  application["operation"] = resumed.to_json();
  Request write = request;
  write.object = JsonView::from(application).value_or(request.object);  // no deeper than before, so it converts
  return write;
}

JsonView with_overrides_only(const JsonView& application) {
  Json plain = application.to_json();
  const JsonView sync = application["operation"]["sync"];
  if (!sync.is_object()) plain["operation"] = {{"sync", Json::object()}};
  for (const char* const field : {"source", "sources"}) {
    if (is_same_spec(application["spec"][field], sync[field])) plain["operation"]["sync"].erase(field);
  }
  return JsonView::from(plain).value_or(application);
}

bool changes_or_syncs_application(const Request& request, const GateOptions& options) {
  if (!request.key().is("argoproj.io", "Application") || !request.subresource.empty()) return false;
  if (request.operation != Operation::update) return request.operation == Operation::create;
  const JsonView& before = request.old_object;
  const JsonView& after = request.object;
  return starts_sync(request) || plants_sync_in_status(request, options) ||
         !is_same_spec(before["spec"], after["spec"]) || before["metadata"]["labels"] != after["metadata"]["labels"] ||
         chosen_annotations(before) != chosen_annotations(after);
}

}  // namespace projectgate
