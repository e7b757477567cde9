#include "suite/coverage.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "base/ranges.h"

namespace projectgate::suite {

Coverage::Seen& Coverage::seen(const Policy* policy, const Entry& entry, const Validation& validation) {
  const std::string file = std::filesystem::path(validation.where.file).lexically_normal();
  const std::string owner = entry.rule_set.empty() && policy != nullptr ? policy->name : entry.rule_set;
  const std::string name = validation.name.empty() ? std::to_string(validation.where.line) : validation.name;
  const Seen unseen{.gap = {validation.label(), {file, validation.where.line}}};
  return rules_.try_emplace({file, owner, name, validation.jq}, unseen).first->second;
}

void Coverage::expect(const Policy* policy, const EntryLists& lists, std::span<const std::string> rule_sets) {
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : lists.entries(list)) {
      if (!entry.rule_set.empty() && !contains(rule_sets, entry.rule_set)) continue;
      for (const Validation& validation : entry.validations) seen(policy, entry, validation).expected = true;
    }
  }
}

void Coverage::expect(const ProjectIndex& projects, std::span<const std::string> rule_sets) {
  for (const auto& named : projects.projects()) expect(nullptr, named.second.project.lists, rule_sets);
  for (const Policy& policy : projects.policies()) expect(&policy, policy.lists, rule_sets);
}

void Coverage::record(const Verdict& verdict) {
  for (const EntryTrace& entry : verdict.trace) {
    const RuleResult::Kind objection = is_blacklist(entry.list) ? RuleResult::Kind::yes : RuleResult::Kind::no;
    for (const EntryTrace::Step& step : entry.steps) {
      if (step.exception != nullptr || step.result.kind == RuleResult::Kind::not_run) continue;
      Seen& rule = seen(entry.policy, *entry.entry, *step.validation);
      rule.gap.ran = true;
      rule.objected = rule.objected || step.result.kind == objection;
    }
  }
}

std::vector<Coverage::Gap> Coverage::gaps() const {
  std::vector<Gap> found;
  for (const auto& [key, rule] : rules_) {
    if (rule.expected && !rule.objected) found.push_back(rule.gap);
  }
  std::ranges::stable_sort(found, [](const Gap& a, const Gap& b) {
    return std::tie(a.where.file, a.where.line) < std::tie(b.where.file, b.where.line);
  });
  return found;
}

}  // namespace projectgate::suite
