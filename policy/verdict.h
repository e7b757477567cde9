#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.h"
#include "policy/attribution/attribution.h"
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
  Location where = {};       // of the rule
  std::string app = {};      // set if it concerns only this one of the project's Applications
  bool is_existing = false;  // under `existingViolations: allow`, the object had it already, so it only warns
};

// An exception that kept a validation from running on the object.
struct UsedException {
  std::string project;
  std::string policy;  // "ProjectPolicy/tenants"
  std::string rule;    // as the exception names it
  std::string reason;
  std::optional<Timestamp> expires;
  Location where;
};

// What became of an entry that selected the object.
struct EntryTrace {
  struct Step {
    const Validation* validation;
    RuleResult result;
    const Exception* exception;  // if set, the validation did not run, and `result` is in the object's favour
    bool is_existing = false;    // see Finding
  };

  const Candidate* candidate;
  const Policy* policy;  // null for the AppProject's own entry
  ListKind list;
  const Entry* entry;
  Mode mode;
  Operation operation;      // the deletion of a CRD or a Namespace is also judged as an update
  std::vector<Step> steps;  // one per validation; none outside the entry's operations
  bool holds = false;
  std::shared_ptr<const RuleContext> context = {};  // null unless a rule of its policy read any
};

// It points into the snapshot and the attribution that it was made from.
struct Verdict {
  bool allowed = true;  // no finding is in enforce mode
  std::vector<Finding> findings;
  std::vector<EntryTrace> trace;
  std::vector<UsedException> exceptions = {};
  // The projects whose `applications` rules judged the write of an Application.
  std::shared_ptr<const std::vector<Candidate>> application_projects = {};
  const Candidate* taken_from = nullptr;   // the claimant whose claim stands
  const Candidate* allowed_for = nullptr;  // where one candidate suffices, the one that did
};

// What commands report of one object. It holds nothing of the object but its names, and points into nothing.
struct JudgedObject {
  std::string group = {};
  std::string version = {};
  std::string kind = {};
  std::string namespace_name = {};
  std::string name = {};
  std::string title = {};  // "Deployment team-a/web"
  Location where = {};     // of its manifest
  std::string project = {};
  std::string app = {};
  bool allowed = true;
  std::vector<Finding> findings = {};
  std::vector<UsedException> exceptions = {};

  std::string api_version() const { return group.empty() ? version : group + "/" + version; }
};

// Finding::policy for a policy or, if that is null, for the project's own rules.
std::string owner_name(const std::string& project, const Policy* policy);
// One line that names the project, the policy, the rule and the reason.
std::string describe(const Finding& finding);
std::string describe(const UsedException& exception);
// The fields that every command's JSON has: kind, namespace, name, allowed, findings and, if there are any, exceptions.
Json to_json(const JudgedObject& object);
Json to_json(const std::vector<Finding>& findings);

}  // namespace projectgate
