#pragma once

#include <memory>
#include <optional>
#include <span>

#include "base/json/document.h"
#include "kube/client.h"
#include "policy/snapshot.h"

namespace projectgate::audit {

struct Snapshots {
  Snapshot current;
  std::optional<Snapshot> proposed;
};

// Reads the cluster that runs Argo CD. In `proposed`, each project, policy or argocd-cm among `proposal` replaces the
// one of its kind and name. Fails if the proposal has none, or one that cannot be used.
Result<Snapshots> fetch_snapshots(const kube::Client& hub, const GateOptions& options,
                                  std::span<const Document> proposal, const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::audit
