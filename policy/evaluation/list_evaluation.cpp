#include "policy/evaluation/list_evaluation.h"

#include <algorithm>

#include "policy/evaluation/unknowns.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

using ResultKind = RuleResult::Kind;

const Exception* find_exception(const Request& request, const ListUse& use, const Entry& entry,
                                const Validation& validation) {
  if (use.policy == nullptr) return nullptr;
  for (const Exception& exception : use.policy->exceptions) {
    const bool named =
        !exception.rule.empty() && (exception.rule == validation.name || exception.rule == entry.rule_set);
    if (named && (!exception.expires || request.time < *exception.expires) &&
        name_glob_matches(exception.project, use.project->name) && name_glob_matches(exception.group, request.group) &&
        name_glob_matches(exception.kind, request.kind) && name_glob_matches(exception.name, request.key().name) &&
        name_glob_matches(exception.namespace_name, request.namespace_name)) {
      return &exception;
    }
  }
  return nullptr;
}

// What a validation gives without running, if anything.
RuleResult settled_result(const Request& request, const ListUse& use, const Rule& rule) {
  const auto lookups = use.policy != nullptr ? std::span(use.policy->lookups) : std::span<const Lookup>();
  if (request.unknowns != nullptr && waits_for_write(rule, request, lookups)) return {favourable_in(use.list)};
  // A diff comes before any plan, so it cannot see what its own commit brings. A denial would stop that sync for good.
  if (request.is_server_side_diff() && reads_cluster_objects(rule)) return {favourable_in(use.list)};
  const PartialRead read = request.is_partial ? read_of_partial(rule, request) : PartialRead::enough;
  if (read == PartialRead::unchanged) return {favourable_in(use.list)};
  if (read == PartialRead::enough) return {};
  return {ResultKind::error,
          fmt::format("the {} that is being scaled could not be read; let projectgate get it", describe(request))};
}

void select_from(const Request& request, std::span<const Entry> entries, ListUse& use) {
  for (const Entry& entry : entries) {
    const bool is_planned = request.unknowns != nullptr;
    const bool applies = applies_to(entry, request.operation) && (entry.preflight || !is_planned);
    if ((!applies && !is_whitelist(use.list)) || !selects(entry, request)) continue;
    EntryTrace& trace = use.entries.emplace_back(EntryTrace{.policy = use.policy,
                                                            .list = use.list,
                                                            .entry = &entry,
                                                            .mode = mode_of(use.policy, &entry),
                                                            .operation = request.operation});
    if (!applies) continue;
    trace.steps.reserve(entry.validations.size());
    for (const Validation& validation : entry.validations) {
      const Exception* exception = find_exception(request, use, entry, validation);
      trace.steps.push_back(
          {&validation,
           exception != nullptr ? RuleResult{favourable_in(use.list)} : settled_result(request, use, validation.rule),
           exception});
    }
  }
}

// A Scale, an Eviction or an exec stands for another object, and no whitelist is expected to name it.
bool is_stand_in(const Request& request) {
  return request.operation == Operation::connect ||
         (!request.subresource.empty() && (request.kind == "Scale" || request.kind == "Eviction"));
}

bool all_steps_true(const EntryTrace& trace) {
  return std::ranges::all_of(trace.steps, [](const auto& step) { return step.result.kind == ResultKind::yes; });
}

// The rules to run, and the step that each one's result belongs to.
struct RunPlan {
  RuleBatch batch;
  std::vector<EntryTrace::Step*> steps;

  void add(const ListUse& use, EntryTrace& trace, std::size_t alternatives_after) {
    RuleChain chain = chain_for(use);
    chain.stop_early = !is_requirement(use.list);
    chain.skip_if_holds = static_cast<std::uint32_t>(alternatives_after);
    for (EntryTrace::Step& step : trace.steps) {
      if (step.result.kind == ResultKind::no) break;  // a waived step ends a blacklist entry
      if (step.result.kind == ResultKind::error && chain.stop_early) {
        chain.skip_if_holds = 0;
        break;
      }
      if (step.result.kind != ResultKind::not_run) continue;
      chain.rules.push_back(step.validation->rule.get());
      steps.push_back(&step);
    }
    // Even an empty one counts, since an entry that holds skips a number of the chains after it.
    if (!chain.rules.empty() || is_whitelist(use.list)) batch.chains.push_back(std::move(chain));
  }

  void add(ListUse& use, Mode mode) {
    const bool alternatives = is_whitelist(use.list);
    if (alternatives && std::ranges::any_of(use.entries, all_steps_true)) return;
    std::size_t left = use.entries.size();
    for (EntryTrace& trace : use.entries) {
      --left;
      if (trace.mode == mode) add(use, trace, alternatives ? left : 0);
    }
  }
};

}  // namespace

Mode mode_of(const Policy* policy, const Entry* entry) {
  if (entry != nullptr && entry->mode) return *entry->mode;
  return policy != nullptr ? policy->mode : Mode::enforce;
}

RuleChain chain_for(const ListUse& use) {
  return {.project = use.project->name,
          .app = use.candidate->app,
          .params = use.policy != nullptr ? use.policy->params : JsonView(),
          .context = use.context.get()};
}

RuleResult::Kind favourable_in(ListKind list) {
  return is_blacklist(list) ? ResultKind::no : ResultKind::yes;
}

void select_entries(const Request& request, const Candidate& candidate, const Project& project, const Policy* policy,
                    std::span<const ListKind> lists, std::vector<ListUse>& uses) {
  const EntryLists& own = policy != nullptr ? policy->lists : project.lists;
  for (const ListKind list : lists) {
    if (is_whitelist(list) && is_stand_in(request)) continue;
    // The one absent list that sets a limit: an AppProject allows no cluster-scoped kind unless it says so.
    if (!own[list] && !(list == ListKind::cluster_whitelist && policy == nullptr)) continue;
    ListUse& use = uses.emplace_back(ListUse{&candidate, &project, policy, list});
    select_from(request, own.entries(list), use);
  }
}

void evaluate_entries(const Request& request, std::span<ListUse> uses, RuleEngine& engine, const JqBudget& budget) {
  // Enforced rules go first, so that a runaway rule in a milder mode cannot turn them into errors.
  RunPlan plan{.batch = {.budget = budget}};
  for (const Mode mode : {Mode::enforce, Mode::warn, Mode::audit}) {
    for (ListUse& use : uses) plan.add(use, mode);
  }
  std::vector<RuleResult> results = engine.run(request, plan.batch);
  for (std::size_t i = 0; i < results.size(); ++i) plan.steps[i]->result = std::move(results[i]);
  for (ListUse& use : uses) {
    for (EntryTrace& trace : use.entries) trace.holds = all_steps_true(trace);
  }
}

}  // namespace projectgate
