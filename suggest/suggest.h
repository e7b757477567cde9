#pragma once

#include <string>
#include <vector>

#include "suggest/sample.h"

// The tightest ProjectPolicy that a project's objects pass:
//   Sample -> try_rule_sets() -> usage_of() -> policy_text(), which is then read back and checked.
namespace projectgate::suggest {

struct Suggestion {
  std::string policy;  // YAML
  std::vector<Error> warnings = {};
};

// Fails for a name that no AppProject can have, such as a glob.
Result<void> expect_project_name(const std::string& name);

// Fails, rather than give a policy that does not load, that denies one of the objects, or in which lint finds an error.
// The exception is a kind that lint does not know, which may just be newer than its schemas. That is a warning.
Result<Suggestion> suggest_policy(const Sample& sample, const std::shared_ptr<RuleEngine>& engine);

}  // namespace projectgate::suggest
