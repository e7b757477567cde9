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

// What becomes of an object once the proposed rules that only warn or audit are enforced.
enum class Forecast : std::uint8_t {
  denied,
  excusable,  // denied, unless their policies get `existingViolations: allow`
  existing,   // they have that already, so it keeps working
};

std::string_view name_of(Forecast forecast);
// "once enforced: denied", and so on.
std::string describe(Forecast forecast);

// The verdict on one object, for one Application that manages it.
struct Judgement : JudgedObject {
  std::optional<Change> change = {};  // only with proposed policies
  std::optional<Forecast> forecast = {};

  bool is_noteworthy() const {
    return !findings.empty() || !exceptions.empty() || change.value_or(Change::none) != Change::none;
  }
};

// "denied", "flagged" (allowed, with findings), "excepted", "allowed", "newly denied" and so on.
std::string status_of(const Judgement& judgement);

// What the audit could not read, and so could not judge.
struct Gap {
  std::string what;  // "Secret", "metrics.k8s.io/v1beta1" or "Widget team-a/deep"
  std::string reason;
  std::string kinds = {};  // a glob of the "Kind.group" whose findings may be missing; empty for a lookup
  bool forbidden = false;  // by RBAC
  bool is_lookup = false;  // rules read this kind, and were errors without it
};

// What no audit can see, however many rights it has. Each is a phrase.
std::vector<std::string> blind_spots(bool is_spoke);
std::string describe_blind_spots(const std::vector<std::string>& spots);

std::string describe_policy_without_project(const std::string& policy);

// How many of a project's objects have each Forecast.
struct ProjectForecast {
  std::size_t denied = 0;  // the excusable ones too
  std::size_t excusable = 0;
  std::size_t existing = 0;
};

// "3 denied, of which `existingViolations: allow` would keep 2 working".
std::string describe(const ProjectForecast& forecast);

// The totals of an audit. Its size depends on the rules, not on the objects.
struct Summary {
  using RuleKey = std::tuple<std::string, std::string, std::string, Mode>;  // project, policy, rule
  using RuleName = std::tuple<std::string, std::string, std::string>;

  std::size_t objects = 0;
  std::size_t denied = 0;
  std::size_t flagged = 0;
  std::size_t existing = 0;  // objects with an existing violation
  std::size_t excepted = 0;  // objects for which an exception was used
  std::size_t newly_denied = 0;
  std::size_t newly_allowed = 0;
  bool compares = false;  // there are proposed policies
  std::map<RuleKey, std::size_t> findings_by_rule;
  std::map<RuleName, std::size_t> existing_by_rule;
  std::map<RuleName, std::size_t> exceptions_by_rule;
  // By project. Only if some proposed rule is not enforced.
  std::optional<std::map<std::string, ProjectForecast>> forecasts;
  std::vector<std::string> policies_without_project;  // among the proposed ones
  std::vector<std::string> blind_spots;
  std::vector<Gap> gaps;

  void count(const Judgement& judgement);
};

// "5000 objects: 3 denied, 1 flagged".
std::string describe(const Summary& summary);
// "Once enforced, in 2 projects: 3 denied, ...".
std::string describe_forecasts(const Summary& summary);

// "1 object", "2 objects".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace projectgate::audit
