#include "audit/judgement.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace projectgate::audit {

std::string_view name_of(Change change) {
  constexpr std::array names = {"none", "findings", "newly-denied", "newly-allowed"};
  return names[static_cast<std::size_t>(change)];
}

std::string_view name_of(Forecast forecast) {
  constexpr std::array names = {"denied", "excusable", "existing"};
  return names[static_cast<std::size_t>(forecast)];
}

std::string describe(Forecast forecast) {
  constexpr std::array outcomes = {"denied, with or without `existingViolations: allow`",
                                   "denied, unless the policy has `existingViolations: allow`",
                                   "keeps working, as an existing violation"};
  return fmt::format("once enforced: {}", outcomes[static_cast<std::size_t>(forecast)]);
}

std::string describe(const ProjectForecast& forecast) {
  std::string text = fmt::format("{} denied", forecast.denied);
  if (forecast.denied > 0) {
    text += fmt::format(", of which `existingViolations: allow` would keep {} working", forecast.excusable);
  }
  if (forecast.existing > 0) text += fmt::format("; {} kept working by `existingViolations: allow`", forecast.existing);
  return text;
}

std::vector<std::string> blind_spots(bool is_spoke) {
  std::vector<std::string> spots = {"hooks that have come and gone",
                                    "the API version in git, since it reads the cluster's preferred one"};
  if (is_spoke) spots.emplace_back("what `applications` rules find, which is for an audit of the hub");
  return spots;
}

std::string describe_blind_spots(const std::vector<std::string>& spots) {
  return "audit does not see: " + join(spots, "; ");
}

std::string describe_policy_without_project(const std::string& policy) {
  return fmt::format(
      "the ProjectPolicy {} covers no AppProject, so it judged nothing; correct its spec.projects or "
      "spec.projectSelector",
      policy);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string status_of(const Judgement& judgement) {
  if (judgement.change == Change::newly_denied) return "newly denied";
  if (judgement.change == Change::newly_allowed) return "newly allowed";
  std::string status = !judgement.allowed ? "denied" : judgement.findings.empty() ? "allowed" : "flagged";
  if (judgement.findings.empty() && !judgement.exceptions.empty()) status = "excepted";
  if (!judgement.change) return status;
  return judgement.change == Change::none ? "still " + status : status + ", findings changed";
}

void Summary::count(const Judgement& judgement) {
  ++objects;
  if (!judgement.allowed) ++denied;
  if (judgement.allowed && !judgement.findings.empty()) ++flagged;
  if (judgement.change == Change::newly_denied) ++newly_denied;
  if (judgement.change == Change::newly_allowed) ++newly_allowed;
  if (std::ranges::any_of(judgement.findings, &Finding::is_existing)) ++existing;
  if (!judgement.exceptions.empty()) ++excepted;
  for (const auto& finding : judgement.findings) {
    ++findings_by_rule[{judgement.project, finding.policy, finding.rule, finding.mode}];
    if (finding.is_existing) ++existing_by_rule[{judgement.project, finding.policy, finding.rule}];
  }
  for (const auto& each : judgement.exceptions) ++exceptions_by_rule[{each.project, each.policy, each.rule}];
  if (!forecasts || !judgement.forecast) return;
  ProjectForecast& forecast = (*forecasts)[judgement.project];
  ++(judgement.forecast == Forecast::existing ? forecast.existing : forecast.denied);
  if (judgement.forecast == Forecast::excusable) ++forecast.excusable;
}

std::string describe(const Summary& summary) {
  std::string text =
      fmt::format("{}: {} denied, {} flagged", counted(summary.objects, "object"), summary.denied, summary.flagged);
  if (summary.existing > 0) text += fmt::format("; {} with existing violations", summary.existing);
  if (summary.excepted > 0) text += fmt::format("; {} with exceptions", summary.excepted);
  if (summary.compares) {
    text += fmt::format("; {} newly denied, {} newly allowed", summary.newly_denied, summary.newly_allowed);
  }
  return text;
}

std::string describe_forecasts(const Summary& summary) {
  if (!summary.forecasts || summary.forecasts->empty()) return "Once enforced, the proposal would deny nothing more";
  ProjectForecast total;
  for (const auto& [project, each] : *summary.forecasts) {
    total.denied += each.denied;
    total.excusable += each.excusable;
    total.existing += each.existing;
  }
  return fmt::format("Once enforced, in {}: {}", counted(summary.forecasts->size(), "project"), describe(total));
}

}  // namespace projectgate::audit
