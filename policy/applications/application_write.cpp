#include "policy/applications/application_write.h"

#include <nlohmann/json.hpp>

#include "policy/applications/round_trip.h"

namespace projectgate {
namespace {

// Without those by which Argo CD's parts signal to each other.
std::map<std::string_view, std::string_view> chosen_annotations(const JsonView& application) {
  std::map<std::string_view, std::string_view> chosen;
  for (const auto& [key, value] : application["metadata"]["annotations"].members()) {
    const bool is_signal =
        key.starts_with("argocd.argoproj.io/refresh") || key.starts_with("argocd.argoproj.io/hydrate") ||
        key == "notified.notifications.argoproj.io" || key == "argocd.argoproj.io/application-set-refresh";
    if (!is_signal) chosen.emplace(key, value.text());
  }
  return chosen;
}

}  // namespace

// Terminating an operation writes it back, perhaps with empty values added.
bool starts_sync(const Request& request) {
  const JsonView operation = request.object["operation"];
  const JsonView before = request.old_object["operation"];
  if (!request.key().is("argoproj.io", "Application") || !operation["sync"].is_object()) return false;
  if (!before["sync"].is_object()) return true;
  return request.object["status"]["operationState"]["phase"].text() != "Terminating" &&
         without_empty_values(operation) != without_empty_values(before);
}

bool changes_or_syncs_application(const Request& request) {
  if (!request.key().is("argoproj.io", "Application") || !request.subresource.empty()) return false;
  if (request.operation != Operation::update) return request.operation == Operation::create;
  const JsonView& before = request.old_object;
  const JsonView& after = request.object;
  return starts_sync(request) || !is_same_spec(before["spec"], after["spec"]) ||
         before["metadata"]["labels"] != after["metadata"]["labels"] ||
         chosen_annotations(before) != chosen_annotations(after);
}

}  // namespace projectgate
