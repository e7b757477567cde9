#pragma once

#include <span>

#include "policy/evaluation/list_evaluation.h"
#include "policy/snapshot.h"

namespace projectgate {

// For `existingViolations: allow`. Among evaluated lists, marks the steps whose objection the old object had too, on
// the same values. The request must be an update that adopts nothing.
void mark_existing_violations(const Request& request, std::span<ListUse> uses, const Snapshot& snapshot,
                              const JqBudget& budget);

}  // namespace projectgate
