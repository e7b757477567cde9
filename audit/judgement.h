#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "policy/verdict.h"

namespace projectgate::audit {

// What proposed policies do to an object's verdict.
enum class Change : std::uint8_t {
  none,
  findings,  // the same verdict, for other reasons or with other warnings
  newly_denied,
  newly_allowed,
};

std::string_view name_of(Change change);

// The verdict on one object, for one Application that manages it.
struct Judgement : JudgedObject {
  std::optional<Change> change = {};  // only with proposed policies

  bool is_noteworthy() const { return !findings.empty() || change.value_or(Change::none) != Change::none; }
};

// "denied", "flagged" (allowed, with findings), "allowed", "newly denied" and so on.
std::string status_of(const Judgement& judgement);

// What the audit could not read, and so could not judge.
struct Gap {
  std::string what;  // "Secret", "metrics.k8s.io/v1beta1" or "Widget team-a/deep"
  std::string reason;
  bool forbidden = false;  // by RBAC
};

// The totals of an audit. Its size depends on the rules, not on the objects.
struct Summary {
  using RuleKey = std::tuple<std::string, std::string, std::string, Mode>;  // project, policy, rule

  std::size_t objects = 0;
  std::size_t denied = 0;
  std::size_t flagged = 0;
  std::size_t newly_denied = 0;
  std::size_t newly_allowed = 0;
  bool compares = false;  // there are proposed policies
  std::map<RuleKey, std::size_t> findings_by_rule;
  std::vector<Gap> gaps;

  void count(const Judgement& judgement);
};

// "5000 objects: 3 denied, 1 flagged".
std::string describe(const Summary& summary);

}  // namespace projectgate::audit
