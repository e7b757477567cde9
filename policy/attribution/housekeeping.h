#pragma once

#include "policy/attribution/identity.h"
#include "policy/request.h"
#include "policy/snapshot.h"

namespace projectgate {

// Whether Argo CD makes this write for itself rather than for a tenant. What the chart's matchConditions leave out
// must be housekeeping here.
bool is_housekeeping(const Request& request, Role role, const Snapshot& snapshot);

}  // namespace projectgate
