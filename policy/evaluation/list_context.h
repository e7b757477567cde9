#pragma once

#include <span>

#include "policy/evaluation/list_evaluation.h"
#include "policy/snapshot.h"

namespace projectgate {

// Gives each list the context variables that its selected rules read. A rule whose variable is not to be had becomes an
// error.
void provide_context(const Request& request, std::span<ListUse> uses, const Snapshot& snapshot, const JqBudget& budget);

}  // namespace projectgate
