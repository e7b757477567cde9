#pragma once

#include <memory>
#include <set>
#include <string>

#include "policy/plan/planned_writes.h"

// What a plan changes in the objects that rules look up. Hooks are no part of it, since they may not stay.
namespace projectgate {

// Gives the plan its `overlay`, for the writes of its sync. That hides nothing that is to be pruned.
std::shared_ptr<const Plan> share_plan(Plan plan, std::shared_ptr<RuleEngine> engine);

// The cluster as it will be after the sync. It refers to `context`.
struct SyncedCluster {
  std::shared_ptr<const Overlay> overlay;
  std::set<std::string> unknown_namespaces;  // the sync changes them, and it is unknown what from
};
SyncedCluster synced_cluster(const PlanContext& context);

}  // namespace projectgate
