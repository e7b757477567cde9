#pragma once

#include <span>
#include <vector>

#include "policy/evaluation/list_evaluation.h"

namespace projectgate {

// What evaluated lists have against the object. Without a `budget` for their messageJq, findings get plain messages.
std::vector<Finding> findings_of(const Request& request, std::span<const ListUse> uses, RuleEngine& engine,
                                 const std::optional<JqBudget>& budget);

}  // namespace projectgate
