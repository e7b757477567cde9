#pragma once

#include <span>
#include <vector>

#include "policy/attribution/attribution.h"
#include "policy/model/project_index.h"
#include "policy/verdict.h"

// The middle of evaluate(): which entries select an object, and which of those hold.
namespace projectgate {

// One list of an AppProject or a policy, as it bears on one candidate's write.
struct ListUse {
  const Candidate* candidate;
  const Project* project;
  const Policy* policy;  // null for the AppProject's own list
  ListKind list;
  std::vector<EntryTrace> entries = {};  // those that select the object
  bool per_application = false;          // else it stands for all of the project's candidates
  std::shared_ptr<const RuleContext> context = {};
};

// Adds those of `lists` that limit the request: the lists of `policy` or, if that is null, of the project itself.
void select_entries(const Request& request, const Candidate& candidate, const Project& project, const Policy* policy,
                    std::span<const ListKind> lists, std::vector<ListUse>& uses);

// The result that counts in the object's favour.
RuleResult::Kind favourable_in(ListKind list);

// Runs the validations of all the lists in one call to a worker, or in none if selection settles them.
void evaluate_entries(const Request& request, std::span<ListUse> uses, RuleEngine& engine, const JqBudget& budget);

Mode mode_of(const Policy* policy, const Entry* entry = nullptr);

// A chain without rules, with the variables that the list's rules see.
RuleChain chain_for(const ListUse& use);

}  // namespace projectgate
