#pragma once

#include <span>
#include <vector>

#include "policy/model/policy.h"
#include "policy/model/project.h"

namespace projectgate {

// Gives each validation its rules, and each lookup its key and source. A rule that does not compile becomes a problem
// of its owner.
void compile_rules(std::span<Project> projects, std::span<Policy> policies, RuleEngine& engine);

// The rules that it gave to these.
std::vector<Rule> rules_in(const EntryLists& lists, std::span<const Lookup> lookups = {});

}  // namespace projectgate
