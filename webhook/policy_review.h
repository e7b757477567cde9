#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/client.h"
#include "policy/snapshot.h"
#include "webhook/review.h"

namespace projectgate::webhook {

struct Objections {
  std::vector<std::string> refusals = {};
  std::vector<std::string> warnings = {};
};

// Whether a ProjectPolicy, an AppProject or an Application's references to Secrets can work as they are written.
// It refuses only what the write itself breaks, so an object that is already broken can be repaired step by step,
// deleted, and kept by Argo CD. Without a `cluster`, a lookup may name any kind.
Answer review_policy(const Request& request, const Snapshot& snapshot, const std::optional<kube::Client>& cluster);

}  // namespace projectgate::webhook
