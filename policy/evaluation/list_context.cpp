#include "policy/evaluation/list_context.h"

#include <map>

#include "policy/context/context_reader.h"

namespace projectgate {

void provide_context(const Request& request, std::span<ListUse> uses, const Snapshot& snapshot,
                     const JqBudget& budget) {
  using Owner = std::pair<const Candidate*, const Policy*>;
  std::map<Owner, ContextReader> readers;
  const auto reader_for = [&](const ListUse& use) -> ContextReader& {
    const auto lookups = use.policy != nullptr ? std::span(use.policy->lookups) : std::span<const Lookup>();
    const ContextReader::Inputs inputs{request, *use.candidate, snapshot, snapshot.projects->context_sources(),
                                       lookups, budget};
    return readers.try_emplace({use.candidate, use.policy}, inputs).first->second;
  };
  for (ListUse& use : uses) {
    for (EntryTrace& trace : use.entries) {
      for (EntryTrace::Step& step : trace.steps) {
        const Validation& validation = *step.validation;
        if (step.result.kind != RuleResult::Kind::not_run) continue;
        if (!reads_context(validation.rule) && !reads_context(validation.message_rule)) continue;
        ContextReader& reader = reader_for(use);
        const Result<void> provided = reader.provide_for(validation.rule);
        if (!provided) step.result = {RuleResult::Kind::error, provided.error().message};
        // A message that lacks its variable falls back to the plain one.
        std::ignore = reader.provide_for(validation.message_rule);
      }
    }
  }
  for (auto& [owner, reader] : readers) {
    const std::shared_ptr<const RuleContext> context = reader.finish();
    for (ListUse& use : uses) {
      if (Owner(use.candidate, use.policy) != owner) continue;
      use.context = context;
      for (EntryTrace& trace : use.entries) trace.context = context;
    }
  }
}

}  // namespace projectgate
