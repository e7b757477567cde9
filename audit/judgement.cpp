#include "audit/judgement.h"

#include <array>

namespace projectgate::audit {

std::string_view name_of(Change change) {
  constexpr std::array names = {"none", "findings", "newly-denied", "newly-allowed"};
  return names[static_cast<std::size_t>(change)];
}

std::string status_of(const Judgement& judgement) {
  if (judgement.change == Change::newly_denied) return "newly denied";
  if (judgement.change == Change::newly_allowed) return "newly allowed";
  std::string status = !judgement.allowed ? "denied" : judgement.findings.empty() ? "allowed" : "flagged";
  if (!judgement.change) return status;
  return judgement.change == Change::none ? "still " + status : status + ", findings changed";
}

void Summary::count(const Judgement& judgement) {
  ++objects;
  if (!judgement.allowed) ++denied;
  if (judgement.allowed && !judgement.findings.empty()) ++flagged;
  if (judgement.change == Change::newly_denied) ++newly_denied;
  if (judgement.change == Change::newly_allowed) ++newly_allowed;
  for (const auto& finding : judgement.findings) {
    ++findings_by_rule[{judgement.project, finding.policy, finding.rule, finding.mode}];
  }
}

std::string describe(const Summary& summary) {
  std::string text = fmt::format("{} object{}: {} denied, {} flagged", summary.objects, summary.objects == 1 ? "" : "s",
                                 summary.denied, summary.flagged);
  if (summary.compares) {
    text += fmt::format("; {} newly denied, {} newly allowed", summary.newly_denied, summary.newly_allowed);
  }
  return text;
}

}  // namespace projectgate::audit
