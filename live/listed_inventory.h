#pragma once

#include <memory>

#include "kube/discovery.h"
#include "policy/snapshot.h"

namespace projectgate::live {

// In its preferred version. Fails, with status 404, if the cluster cannot list such a kind.
kube::ApiResult<kube::Resource> resource_for(const kube::Discovery& discovery, const GroupKind& kind);

// For a command that runs once: a kind is listed when a rule first reads it.
std::shared_ptr<const Inventory> listed_inventory(const kube::Client& client, std::shared_ptr<RuleEngine> engine);

// Lets the snapshot's rules read the objects of `gated`, and the Applications of `hub`.
void use_listed_inventories(const kube::Client& gated, const kube::Client& hub, Snapshot& snapshot);

}  // namespace projectgate::live
