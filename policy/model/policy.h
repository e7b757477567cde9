#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "base/json/json_view.h"
#include "base/timestamp.h"
#include "policy/model/entry.h"
#include "policy/model/lookup.h"
#include "policy/model/project.h"
#include "policy/model/project_choice.h"

namespace projectgate {

// Makes one validation of its own policy count in an object's favour.
struct Exception {
  std::string rule;  // a validation's name, or a rule set's
  std::string project = "*";
  std::string group = "*";
  std::string kind = "*";
  std::string namespace_name = "*";
  std::string name = "*";
  std::optional<Timestamp> expires;  // the first instant at which it no longer applies
  std::string reason;
  std::string field;
  Location where;
};

// What plugin env may read. `namespace_name` and `name` are globs.
struct SecretGrant {
  std::string kind;  // Secret, ConfigMap, or empty for both
  std::string namespace_name;
  std::string name;
};

// A ProjectPolicy.
struct Policy {
  std::string name;
  std::string namespace_name;
  ProjectChoice projects;
  Mode mode = Mode::enforce;
  JsonView params;                   // an object, with the defaults of the rule sets in `use`
  std::string defs;                  // after those that its `workloads` need
  std::vector<GroupKind> workloads;  // beyond the built-in ones
  std::vector<Lookup> lookups;       // with those of its rule sets
  std::vector<std::string> use;      // with the sets that those use; their entries are already in `lists`
  EntryLists lists;
  std::vector<Exception> exceptions;
  bool allows_adoption = true;
  bool allows_existing_violations = false;
  std::vector<SecretGrant> secrets;
  Location where;
  std::vector<Problem> problems;  // with any, every write of its projects gets a finding in its strictest mode
};

// Never fails: what is wrong goes into `problems`, so that it harms this policy's projects only.
Policy read_policy(const Document& document);

inline bool covers(const Policy& policy, const Project& project) {
  return covers(policy.projects, project.name, &project.labels);
}

}  // namespace projectgate
