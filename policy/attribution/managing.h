#pragma once

#include <vector>

#include "policy/attribution/attribution.h"

namespace projectgate {

// The Applications that manage the old object of `request`, as the check for a takeover sees them. It reads only that
// object's metadata. Several may claim a CRD or a Namespace.
std::vector<Candidate> managing(const Request& request, const Snapshot& snapshot);

}  // namespace projectgate
