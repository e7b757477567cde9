#include "audit/snapshots.h"

#include <set>

#include "base/text.h"
#include "live/cluster_snapshot.h"

namespace projectgate::audit {
namespace {

// Empty for a document that decides nothing.
std::string policy_key(const Document& document) {
  const std::string kind = text_at(document.value(), {"kind"});
  const std::string name = text_at(document.value(), {"metadata", "name"});
  const bool decides = kind == "AppProject" || kind == "ProjectPolicy" || (kind == "ConfigMap" && name == "argocd-cm");
  return decides ? kind + "/" + name : "";
}

Result<Snapshot> proposed_snapshot(std::vector<Document> documents, std::span<const Document> proposal,
                                   const GateOptions& options, const std::shared_ptr<RuleEngine>& engine) {
  std::set<std::string> replaced;
  std::set<std::string> files;
  for (const auto& document : proposal) {
    replaced.insert(policy_key(document));
    files.insert(document.where.file);
  }
  replaced.erase("");
  if (replaced.empty()) return fail("-p names no AppProject and no ProjectPolicy");
  std::erase_if(documents, [&](const Document& document) { return replaced.contains(policy_key(document)); });
  documents.insert(documents.end(), proposal.begin(), proposal.end());

  Snapshot snapshot = TRY(make_snapshot(documents, options, engine));
  std::vector<std::string> problems;
  for (const auto& problem : snapshot.projects->problems()) {
    if (files.contains(problem.where.file)) problems.push_back(describe(Error{problem.message, problem.where}));
  }
  if (!problems.empty()) return fail("{}", join(problems, "\n"));
  return snapshot;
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
