#pragma once

#include "policy/attribution/attribution.h"
#include "policy/request.h"
#include "policy/snapshot.h"
#include "policy/verdict.h"

namespace projectgate {

// The only place where a verdict is made. It cannot fail: whatever goes wrong becomes a finding.
Verdict decide(const Request& request, const Attribution& attribution, const Snapshot& snapshot);

// decide(), for a report. Without a snapshot, no project judges the object.
JudgedObject judge(const Request& request, const Attribution& attribution, const Snapshot* snapshot);

}  // namespace projectgate
