#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/timestamp.h"
#include "lint/diagnostic.h"
#include "policy/model/policy_notices.h"
#include "policy/snapshot.h"

namespace projectgate::lint {

class Schemas;

// What the checks know besides the project or policy itself.
struct Surroundings {
  const Schemas* schemas = nullptr;  // null: the built-in set, and CRDs may exist that lint was not given
  std::string argocd_namespace = "argocd";
  std::string own_namespace = "projectgate";
  Timestamp now = std::chrono::system_clock::now();
  // The policies that cover the project. They may close what the AppProject leaves open.
  std::vector<const Policy*> policies = {};
  // For a policy: the projects that it covers, and the document that it was read from, which may be null.
  CoveredProjects projects = {};
  const Document* document = nullptr;
};

// What the checks find, in the order of the source. Reading and compiling problems are not among them: those are in
// `problems`. No rule is run, any text is safe, and many threads may call these at once.
std::vector<Diagnostic> lint_project(const Project& project, const Surroundings& surroundings);
std::vector<Diagnostic> lint_policy(const Policy& policy, const Surroundings& surroundings);

// Every problem of every project and policy, with those of reading and compiling as errors. `documents` are those that
// the snapshot was made from.
std::vector<Diagnostic> lint_snapshot(const Snapshot& snapshot, std::span<const Document> documents,
                                      const Schemas& schemas);

}  // namespace projectgate::lint
