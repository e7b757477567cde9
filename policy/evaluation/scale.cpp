#include "policy/evaluation/scale.h"

#include <nlohmann/json.hpp>

#include "policy/attribution/attribution.h"

namespace projectgate {
namespace {

// A Scale leaves out a zero.
JsonView with_replicas_of(const JsonView& scale, Json workload) {
  if (!workload["spec"].is_object()) workload["spec"] = Json::object();
  workload["spec"]["replicas"] = scale["spec"]["replicas"].integer().value_or(0);
  return JsonView::from(workload).value_or(JsonView());
}

}  // namespace

std::optional<Request> write_of_scaled_workload(const Request& request) {
  if (request.kind != "Scale" || request.operation == Operation::remove) return std::nullopt;
  const bool is_partial = !request.scaled.is_object();
  Json workload;
  if (!is_partial) {
    workload = request.scaled.to_json();
  } else if (const std::optional<ObjectName> name = scaled_workload(request)) {
    workload = {{"apiVersion", name->api_version},
                {"kind", name->kind},
                {"metadata", {{"name", name->name}, {"namespace", name->namespace_name}}}};
  } else {
    return std::nullopt;
  }
  const JsonView before = is_partial ? with_replicas_of(request.old_object, workload) : request.scaled;
  Request write = make_request(Operation::update, with_replicas_of(request.object, workload), before, request.actor);
  write.time = request.time;
  write.is_partial = is_partial;
  return write;
}

}  // namespace projectgate
