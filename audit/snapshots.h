#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "audit/checked_inventory.h"
#include "audit/created_namespaces.h"
#include "base/json/document.h"
#include "kube/client.h"
#include "policy/snapshot.h"

namespace projectgate::audit {

struct Proposal {
  Snapshot snapshot;
  std::set<std::string> unenforced = {};  // its policies with a rule in warn or audit mode, as findings name them
  // If there are any: the snapshot in which they have `existingViolations: allow`.
  std::optional<Snapshot> lenient = {};
  std::vector<std::string> policies_without_project = {};
};

struct Snapshots {
  Snapshot current;
  std::optional<Proposal> proposed = {};
  CreatedNamespaces created_namespaces = {};
  std::vector<std::shared_ptr<const CheckedInventory>> inventories = {};  // all the snapshots share them
};

// Reads `hub`, where Argo CD runs. Rules read `cluster` later, as they need it. In `proposed`, each project, policy or
// argocd-cm among `proposal` replaces the one of its kind and name. Fails if the proposal has none, or one that cannot
// be used.
Result<Snapshots> fetch_snapshots(const kube::Client& cluster, const kube::Client& hub, const GateOptions& options,
                                  std::span<const Document> proposal, const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::audit
