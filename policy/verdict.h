#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.h"
#include "policy/model/entry.h"
#include "policy/model/policy.h"

namespace projectgate {

enum class Outcome : std::uint8_t { fail, error };

std::string_view name_of(Outcome outcome);

struct Finding {
  std::string project;
  std::string policy;  // "AppProject/team-a" or "ProjectPolicy/tenants"; empty if the gate itself objects
  std::string rule;    // a validation's label, an entry's field, a list's name, or a word such as "takeover"
  Outcome outcome = Outcome::fail;
  Mode mode = Mode::enforce;
  std::string message;
  Location where = {};  // of the rule
};

// What became of an entry that selected the object. The pointers are into the snapshot.
struct EntryTrace {
  struct Step {
    const Validation* validation;
    RuleResult result;
    const Exception* exception;  // if set, the validation did not run, and `result` is in the object's favour
  };

  const std::string* project;
  const Policy* policy;  // null for the AppProject's own entry
  ListKind list;
  const Entry* entry;
  Operation operation;      // the deletion of a CRD or a Namespace is also judged as an update
  std::vector<Step> steps;  // one per validation; none outside the entry's operations
  bool holds = false;
};

struct Verdict {
  bool allowed = true;  // no finding is in enforce mode
  std::vector<Finding> findings;
  std::vector<EntryTrace> trace;
};

// One line that names the project, the policy, the rule and the reason.
std::string describe(const Finding& finding);
// The `findings` array of every command's JSON output.
Json to_json(const std::vector<Finding>& findings);

}  // namespace projectgate
