#pragma once

#include <functional>
#include <string>

#include "policy/attribution/attribution.h"
#include "policy/attribution/identity.h"
#include "policy/offline/manifest.h"
#include "policy/snapshot.h"

namespace projectgate {

// What the user says of the writes that files stand for. Any of it may be empty.
struct Target {
  std::string project;
  std::string app;  // "name" or "namespace/name"; if the snapshot holds it, it gives the project and the destination
  Cluster cluster;
  std::string namespace_name;
  Actor actor;
  std::vector<std::string> inventory_paths;  // files that stand for the cluster's objects
  bool as_written = false;                   // the files do not get the API server's defaults
};

// The project that the target names, else that of its Application, else the only one.
Result<Candidate> choose_candidate(const Target& target, const Snapshot& snapshot);

// For trying an expression: the one policy of the project, or of all if `project` is "", whose defs and params it gets.
// Its own rules need not compile. Without any, an empty one.
Result<Policy> sole_policy(const std::string& project, const Snapshot& snapshot);

// The namespace that the target or its Application gives, or "".
std::string given_namespace(const Target& target, const Snapshot& snapshot);

// Whether `test` holds for a validation of the project, or of one of its policies.
bool any_rule_of(std::string_view project, const Snapshot& snapshot, const std::function<bool(const Rule&)>& test);

// What the project's rules read of the surroundings, and the target does not give.
std::vector<std::string> context_gaps(const Target& target, const Candidate& candidate, const Snapshot& snapshot);

// For writes that Argo CD makes for `candidate` in this `role`. If no namespace is given, it assumes the project's
// only one, or else `default`.
RequestBuilder request_builder(const Target& target, const Candidate& candidate, Role role, const Snapshot& snapshot);

}  // namespace projectgate
