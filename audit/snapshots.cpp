#include "audit/snapshots.h"

#include <algorithm>

#include "base/ranges.h"
#include "live/cluster_snapshot.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"

namespace projectgate::audit {
namespace {

Result<Snapshot> proposed_snapshot(std::vector<Document> documents, std::span<const Document> proposal,
                                   const GateOptions& options, const std::shared_ptr<RuleEngine>& engine) {
  const auto decides = [](const Document& each) {
    return is_app_project(each.value()) || is_project_policy(each.value()) || is_argocd_cm(each.value());
  };
  if (std::ranges::none_of(proposal, decides)) return fail("-p names no AppProject and no ProjectPolicy");
  // Loaded alone first, to tell its problems from the cluster's, and since a misplaced policy replaces nothing.
  const Snapshot alone = TRY(make_snapshot(proposal, options, engine));
  TRY(refuse_problems(alone.projects->problems()));

  std::erase_if(documents, [&](const Document& document) {
    const std::string name = name_in(document.value());
    if (is_app_project(document.value())) return alone.projects->find(name) != nullptr;
    return is_project_policy(document.value()) &&
           std::ranges::count(alone.projects->policies(), name, &Policy::name) > 0;
  });
  append(documents, proposal);  // of two argocd-cm, the last one counts
  return make_snapshot(documents, options, engine);
}

}  // namespace

Result<Snapshots> fetch_snapshots(const kube::Client& hub, const GateOptions& options,
                                  std::span<const Document> proposal, const std::shared_ptr<RuleEngine>& engine) {
  const auto documents = TRY(live::fetch_policy_documents(hub, options.argocd_namespace));
  Snapshots snapshots{TRY(make_snapshot(documents, options, engine))};
  if (!proposal.empty()) snapshots.proposed = TRY(proposed_snapshot(documents, proposal, options, engine));
  snapshots.current.applications = TRY(live::fetch_applications(hub, options.argocd_namespace));
  if (snapshots.proposed) snapshots.proposed->applications = snapshots.current.applications;
  return snapshots;
}

}  // namespace projectgate::audit
