#include "plans/planner.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "policy/plan/plan_overlay.h"

namespace projectgate::plans {

JsonView Planner::find_crd(std::string_view group, std::string_view kind, const std::stop_token& stop) const {
  if (!cluster_ || group.empty()) return {};
  const kube::Client client = cluster_->until(stop);
  const auto resource = kinds_.find(client, group, kind);
  if (!resource) return {};
  const auto crd = client.get({kube::resources::crds, "", fmt::format("{}.{}", resource->plural, group)});
  return crd ? JsonView::from(*crd).value_or(JsonView()) : JsonView();
}

PlanResult<std::shared_ptr<const Plan>> Planner::plan(const Sync& sync, const Snapshot& snapshot,
                                                      const std::stop_token& stop) const {
  const SyncOperation& operation = *sync.operation;
  std::vector<std::string> manifests = operation.manifests;
  if (manifests.empty()) {
    if (!sync.has_spec_sources) {
      return no_plan(NoPlan::Cause::source,
                     "it syncs another source than that of the Application's spec, or a hydrated one, which "
                     "argocd-server cannot render");
    }
    // Once the operation has begun, the controller has just resolved its revision.
    manifests = TRY(argocd_.manifests(operation, !operation.is_pinned && sync.started_at.empty(), stop));
  }
  if (manifests.size() > limits::plan_objects) {
    return no_plan(NoPlan::Cause::size, "its {} objects are past the limit of {}; split the Application",
                   manifests.size(), limits::plan_objects);
  }
  auto made = make_plan(sync.operation, std::move(manifests), snapshot,
                        [&](std::string_view group, std::string_view kind) { return find_crd(group, kind, stop); });
  if (stop.stop_requested()) return out_of_time();
  if (!made) return no_plan(NoPlan::Cause::render, "{}", made.error().message);
  return share_plan(std::move(*made), snapshot.projects->shared_engine());
}

PlanResult<LiveObjects> Planner::live_objects(const Plan& plan, const Snapshot& snapshot,
                                              const std::stop_token& stop) const {
  const SyncOperation& operation = *plan.operation;
  LiveObjects live = TRY(argocd_.live_objects(operation, stop));
  const ObjectKey destination{"", "Namespace", "", operation.destination_namespace};
  if (cluster_ && is_local(operation, snapshot.options) &&
      std::ranges::any_of(plan.named(destination), &PlannedObject::is_destination)) {
    const auto found = cluster_->until(stop).find({kube::resources::namespaces, "", operation.destination_namespace});
    if (found) live.add(destination, to_text(*found));
  }
  return live;
}

}  // namespace projectgate::plans
