#include "base/text.h"
#include "lint/checks/checks.h"

namespace projectgate::lint {
namespace {

std::vector<std::string_view> rule_names(const Policy& policy) {
  std::vector<std::string_view> names(policy.use.begin(), policy.use.end());
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : policy.lists.entries(list)) {
      names.emplace_back(entry.rule_set);
      for (const auto& validation : entry.validations) names.emplace_back(validation.name);
    }
  }
  return names;
}

}  // namespace

void check_exception(const Exception& exception, const Policy& policy, const Reporter& report) {
  // A policy that could not be read in full may be missing the rule for that reason.
  const auto names = rule_names(policy);
  if (!policy.problems.empty() || contains(names, exception.rule)) return;
  const std::string closest = closest_word(exception.rule, names);
  report.add(Severity::warning, "unknown-rule",
             "this policy has no validation or rule set named {}; remove the exception{}", json_quoted(exception.rule),
             closest.empty() ? "" : ", or did you mean " + json_quoted(closest) + "?");
}

}  // namespace projectgate::lint
