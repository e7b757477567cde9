#pragma once

#include "policy/snapshot.h"
#include "webhook/review.h"

namespace projectgate::webhook {

// The second webhook's answer on a ProjectPolicy, an AppProject or an Application, whoever writes it.
// It refuses only what the write itself breaks, so an object that is already broken can be repaired step by step,
// deleted, and kept by Argo CD.
Answer review_policy(const Request& request, const Snapshot& snapshot, const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::webhook
