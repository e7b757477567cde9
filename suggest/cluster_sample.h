#pragma once

#include <string>
#include <vector>

#include "kube/client.h"
#include "suggest/sample.h"

namespace projectgate::suggest {

struct ClusterQuery {
  std::string project;
  GateOptions gate;
  std::vector<std::string> skipped_kinds;  // globs of "Kind" or "Kind.group"
};

// What the project's Applications manage in `cluster`, and the hooks of their last syncs. `hub` runs Argo CD.
// Fails if that is nothing, or if any kind that is not skipped cannot be listed. It keeps no Secret's values.
Result<Sample> sample_of_cluster(const kube::Client& cluster, const kube::Client& hub, const ClusterQuery& query,
                                 const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::suggest
