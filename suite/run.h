#pragma once

#include <memory>
#include <string>
#include <vector>

#include "policy/jq/rule_engine.h"
#include "suite/coverage.h"
#include "suite/suite.h"

namespace projectgate::suite {

struct CaseResult {
  std::string name;
  Location where;
  std::vector<std::string> failures;  // lines; none if it passed
};

// One result per case, in order. Fails if a policy has a problem, or a case cannot be made into requests.
Result<std::vector<CaseResult>> run_suite(const Suite& suite, const std::shared_ptr<RuleEngine>& engine,
                                          Coverage& coverage);

}  // namespace projectgate::suite
