#include "policy/evaluation/list_findings.h"

#include <algorithm>

#include "base/text.h"

namespace projectgate {
namespace {

std::string rule_excerpt(const Validation& validation) {
  return shortened(on_one_line(validation.jq), 160);
}

// The author's message often names the fix, as when the error is that of a missing field.
std::string error_message(const Validation& validation, const RuleResult& result) {
  const std::string cause = "the rule could not be judged: " + result.text;
  return validation.message.empty() ? cause : fmt::format("{}. The rule says: {}", cause, validation.message);
}

// Whether the failure of `validation` would be the same with any other $app.
bool fails_for_every_app(const ListUse& use, const EntryTrace& trace, const Validation& validation) {
  const auto by_app = [](const auto& step) { return reads_app(step.validation->rule); };
  if (is_requirement(use.list)) return !reads_app(validation.rule);
  if (is_blacklist(use.list)) return std::ranges::none_of(trace.steps, by_app);
  const auto fails = [&](const auto& step) { return step.result.kind == RuleResult::Kind::no && !by_app(step); };
  return std::ranges::all_of(use.entries, [&](const auto& each) { return std::ranges::any_of(each.steps, fails); });
}

class FindingList {
 public:
  explicit FindingList(const Request& request) : request_(request) {}

  void add_list(const ListUse& use) {
    if (is_whitelist(use.list) && std::ranges::any_of(use.entries, &EntryTrace::holds)) return;
    if (is_whitelist(use.list) && use.entries.empty()) return add_unlisted(use);
    for (const EntryTrace& trace : use.entries) {
      if (is_blacklist(use.list) && trace.holds) add_blacklisted(use, trace);
      if (!trace.holds) add_steps(use, trace);
    }
  }

  // A message that cannot be computed leaves the plain one in place: the verdict does not depend on it.
  std::vector<Finding> finish(RuleEngine& engine, const std::optional<JqBudget>& budget) {
    if (!budget) return std::move(findings_);
    messages_.want_values = true;
    messages_.budget = *budget;
    const std::vector<RuleResult> results = engine.run(request_, messages_);
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i].kind != RuleResult::Kind::values) continue;
      const std::vector<JsonView> outputs = JsonView::parse(results[i].text).value_or(JsonView()).items();
      if (outputs.size() == 1 && !outputs[0].text().empty()) {
        findings_[message_owners_[i]].message = shortened(outputs[0].text(), 1000);
      }
    }
    return std::move(findings_);
  }

 private:
  void add(const ListUse& use, const Entry* entry, std::string rule, Outcome outcome, std::string message,
           Location where) {
    findings_.push_back({.project = use.project->name,
                         .policy = owner_name(use.project->name, use.policy),
                         .rule = std::move(rule),
                         .outcome = outcome,
                         .mode = mode_of(use.policy, entry),
                         .message = std::move(message),
                         .where = std::move(where),
                         .app = use.per_application ? use.candidate->app : ""});
  }

  void add_failure(const ListUse& use, const EntryTrace& trace, const Validation& validation,
                   const std::string& fallback) {
    // A computed message could quote a Secret's value.
    if (validation.message_rule && !request_.key().is_secret()) {
      message_owners_.push_back(findings_.size());
      messages_.chains.emplace_back(chain_for(use)).rules = {validation.message_rule.get()};
    }
    add(use, trace.entry, validation.label(), Outcome::fail, validation.message.empty() ? fallback : validation.message,
        validation.where);
    if (trace.mode == Mode::enforce && fails_for_every_app(use, trace, validation)) findings_.back().app.clear();
  }

  void add_unlisted(const ListUse& use) {
    const std::string place = request_.namespace_name.empty() ? "" : " in the namespace " + request_.namespace_name;
    add(use, nullptr, std::string(name_of(use.list)), Outcome::fail,
        fmt::format("no entry of {} allows this {}{}", name_of(use.list), qualified_kind(request_.group, request_.kind),
                    place),
        use.policy != nullptr ? use.policy->where : use.project->where);
  }

  // Every validation was true, so the finding names the last of those with a message, or else with a name.
  void add_blacklisted(const ListUse& use, const EntryTrace& trace) {
    const std::string denial =
        fmt::format("{} denies this {}", name_of(use.list), qualified_kind(request_.group, request_.kind));
    const auto detail = [](const Validation& validation) {
      return (validation.message.empty() && validation.message_jq.empty() ? 0 : 2) + (validation.name.empty() ? 0 : 1);
    };
    const Validation* named = nullptr;
    for (const Validation& validation : trace.entry->validations) {
      if (named == nullptr || detail(validation) >= detail(*named)) named = &validation;
    }
    if (named == nullptr) return add(use, trace.entry, trace.entry->field, Outcome::fail, denial, trace.entry->where);
    add_failure(use, trace, *named, fmt::format("{}, because {}", denial, rule_excerpt(*named)));
    findings_.back().is_existing = trace.steps.back().is_existing;
  }

  void add_steps(const ListUse& use, const EntryTrace& trace) {
    for (const auto& [validation, result, exception, is_existing] : trace.steps) {
      if (result.kind == RuleResult::Kind::yes) continue;
      const std::size_t known = findings_.size();
      if (result.kind != RuleResult::Kind::no) {
        add(use, trace.entry, validation->label(), Outcome::error, error_message(*validation, result),
            validation->where);
      } else if (!is_blacklist(use.list)) {
        add_failure(use, trace, *validation, "this must be true: " + rule_excerpt(*validation));
      }
      if (findings_.size() > known) findings_.back().is_existing = is_existing;
      if (!is_requirement(use.list)) break;
    }
  }

  const Request& request_;
  std::vector<Finding> findings_;
  RuleBatch messages_;
  std::vector<std::size_t> message_owners_;
};

}  // namespace

std::vector<Finding> findings_of(const Request& request, std::span<const ListUse> uses, RuleEngine& engine,
                                 const std::optional<JqBudget>& budget) {
  FindingList findings(request);
  for (const ListUse& use : uses) findings.add_list(use);
  return findings.finish(engine, budget);
}

}  // namespace projectgate
