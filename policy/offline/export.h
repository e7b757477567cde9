#pragma once

#include <span>
#include <string>
#include <vector>

#include "policy/snapshot.h"

// Turns AppProjects with inline rules into what a stock Argo CD can hold, and ProjectPolicies that narrow them.
namespace projectgate {

struct Export {
  // As YAML. The policies come first, so that applying them in order never leaves a project without its rules.
  std::vector<std::string> documents;
  std::vector<std::string> warnings;
};

// The AppProjects and ProjectPolicies among the `documents` of `snapshot`. Fails if a policy could not be complete.
Result<Export> export_projects(std::span<const Document> documents, const Snapshot& snapshot);

// Where a stock Argo CD would read the project's own entries otherwise than we do.
std::vector<Error> inline_rule_warnings(const Project& project);

}  // namespace projectgate
