#pragma once

#include <span>

#include "policy/model/entry.h"

namespace projectgate {

// For commands that stop at bad input: an error with a line for each problem, if there is any.
Result<void> refuse_problems(std::span<const Problem> problems);

}  // namespace projectgate
