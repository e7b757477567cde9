#pragma once

#include "kube/client.h"
#include "policy/model/policy.h"
#include "webhook/policy_review.h"

namespace projectgate::webhook {

// Refuses a lookup of a kind that the cluster does not serve, unless the policy looked that kind up `before`. What
// discovery cannot tell within two seconds is a warning.
Objections lookup_objections(const Policy& policy, std::span<const Lookup> before, const kube::Client& cluster);

}  // namespace projectgate::webhook
