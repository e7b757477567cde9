#pragma once

#include <string>
#include <vector>

#include "policy/verdict.h"

// What `explain` says beside a verdict's trace.
namespace projectgate::lint {

// "PATH = VALUE" for each value that a validation of `trace` reads. A Secret's values are hidden.
std::vector<std::string> values_read(const Validation& validation, const EntryTrace& trace, const Request& request,
                                     RuleEngine& engine);

// An entry that selects nothing is the commonest mistake. For one that names the request's kind, in any letter case,
// or is for workloads and meets a pod template, but does not select it, this says why; for any other it is "".
std::string near_miss(const Entry& entry, const Request& request);

}  // namespace projectgate::lint
