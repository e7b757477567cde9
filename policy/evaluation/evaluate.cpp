#include "policy/evaluation/evaluate.h"

#include <algorithm>

#include "policy/evaluation/existing_violations.h"
#include "policy/evaluation/list_context.h"
#include "policy/evaluation/list_findings.h"

namespace projectgate {
namespace {

std::string destination_denial(const Project& project, const Cluster& cluster, const std::string& namespace_name) {
  const std::string& where = cluster.server.empty() ? cluster.name : cluster.server;
  std::string message = fmt::format("the namespace {}{}{} is not among the project's destinations", namespace_name,
                                    where.empty() ? "" : " on ", where);
  const auto needs_other_half = [&](const Destination& destination) {
    const std::string& pattern = cluster.server.empty() ? destination.server : destination.name;
    return !pattern.empty() && pattern != "*";
  };
  if (cluster.server.empty() != cluster.name.empty() && std::ranges::any_of(project.destinations, needs_other_half)) {
    message += fmt::format("; some go by the cluster's {}, which projectgate was not given",
                           cluster.server.empty() ? "URL" : "name");
  }
  return message;
}

// An entry that is enforced must not be switched off by a fault in a policy that otherwise only warns.
Mode strictest_mode(const Policy* policy) {
  static_assert(Mode::enforce < Mode::warn && Mode::warn < Mode::audit);
  if (policy == nullptr) return Mode::enforce;
  Mode strictest = policy->mode;
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : policy->lists.entries(list)) strictest = std::min(strictest, mode_of(policy, &entry));
  }
  return strictest;
}

Finding unusable(const Project& project, const Policy* policy, const Problem& problem) {
  return {.project = project.name,
          .policy = owner_name(project.name, policy),
          .rule = problem.code,
          .outcome = Outcome::error,
          .mode = strictest_mode(policy),
          .message = "the rules are unusable until an administrator repairs them: " + problem.message,
          .where = problem.where};
}

std::vector<Finding> unusable_application_rules(const GovernedProject& governed) {
  std::vector<Finding> findings;
  for (const Policy* policy : governed.policies) {
    if (policy->problems.empty() || !policy->lists[ListKind::applications]) continue;
    findings.push_back(unusable(governed.project, policy, policy->problems[0]));
  }
  return findings;
}

// What a project has against a write apart from its lists. None of it needs jq.
std::vector<Finding> findings_beside_lists(const Request& request, const Candidate& candidate,
                                           const GovernedProject& governed, const GateOptions& options, bool adopts) {
  const Project& project = governed.project;
  std::vector<Finding> findings;
  const auto add = [&](Finding finding) { findings.emplace_back(std::move(finding)).project = project.name; };

  if (options.require_policy && governed.policies.empty()) {
    add({.rule = "policy-required", .message = "no ProjectPolicy covers this project, and this cluster requires one"});
  }
  const Cluster cluster = full_cluster(candidate.cluster, options);
  if (!request.namespace_name.empty() && !permits_destination(project, cluster, request.namespace_name)) {
    add({.policy = owner_name(project.name, nullptr),
         .rule = "destinations",
         .message = destination_denial(project, cluster, request.namespace_name),
         .where = project.where});
  }
  if (!project.problems.empty()) add(unusable(project, nullptr, project.problems[0]));
  for (const Policy* policy : governed.policies) {
    if (!policy->problems.empty()) {
      add(unusable(project, policy, policy->problems[0]));
    } else if (adopts && !policy->allows_adoption) {
      add({.policy = owner_name(project.name, policy),
           .rule = "adoption",
           .mode = policy->mode,
           .message = "this object exists and no Application manages it; the project may not adopt it",
           .where = policy->where});
    }
  }
  return findings;
}

std::vector<ListUse> usable_lists(const Request& request, const Candidate& candidate, const GovernedProject& governed,
                                  bool of_application) {
  using enum ListKind;
  static constexpr std::array on_namespaced = {namespace_whitelist, namespace_blacklist, require};
  static constexpr std::array on_cluster_scoped = {cluster_whitelist, cluster_blacklist, require};
  static constexpr std::array on_application = {applications};
  std::span<const ListKind> lists = request.namespace_name.empty() ? on_cluster_scoped : on_namespaced;
  if (of_application) lists = on_application;
  std::vector<ListUse> uses;
  if (governed.project.problems.empty()) select_entries(request, candidate, governed.project, nullptr, lists, uses);
  for (const Policy* policy : governed.policies) {
    if (policy->problems.empty()) select_entries(request, candidate, governed.project, policy, lists, uses);
  }
  return uses;
}

bool any_rule_reads_app(const ListUse& use, bool with_messages) {
  return std::ranges::any_of(use.entries, [&](const EntryTrace& trace) {
    return std::ranges::any_of(trace.steps, [&](const EntryTrace::Step& step) {
      return reads_app(step.validation->rule) || (with_messages && reads_app(step.validation->message_rule));
    });
  });
}

// Other tenants can make objects, and must not be able to refute a claim with one.
void waive_rules_on_cluster_objects(ListUse& use) {
  for (EntryTrace& trace : use.entries) {
    for (EntryTrace::Step& step : trace.steps) {
      if (reads_cluster_objects(step.validation->rule)) step.result = {favourable_in(use.list)};
    }
  }
}

// A whitelist entry that erred might have held, so the failures of the entries beside it prove nothing.
void drop_unproven_failures(ListUse& use) {
  const auto erred = [](const EntryTrace& trace) {
    return std::ranges::any_of(trace.steps,
                               [](const auto& step) { return step.result.kind == RuleResult::Kind::error; });
  };
  if (!is_whitelist(use.list) || std::ranges::none_of(use.entries, erred)) return;
  std::erase_if(use.entries, [&](const EntryTrace& trace) { return !trace.holds && !erred(trace); });
}

}  // namespace

Evaluation evaluate(const Request& request, std::span<const Candidate* const> applications, const Snapshot& snapshot,
                    const EvaluationOptions& options) {
  const Candidate& first = *applications.front();
  const GovernedProject* governed = snapshot.projects->find(first.project);
  if (governed == nullptr) {
    if (options.rules == Rules::advisory || options.of_application) return {};
    return {.findings = {{.project = first.project,
                          .rule = "project",
                          .outcome = Outcome::error,
                          .message = "there is no AppProject named " + json_quoted(first.project)}}};
  }
  Evaluation evaluation{options.of_application
                            ? unusable_application_rules(*governed)
                            : findings_beside_lists(request, first, *governed, snapshot.options, options.adopts)};

  const bool for_claim = options.rules == Rules::of_claim;
  const auto is_unwanted = [&](const auto& each) {
    return options.rules != Rules::all && (each.mode == Mode::enforce) == (options.rules == Rules::advisory);
  };
  std::vector<ListUse> uses = usable_lists(request, first, *governed, options.of_application);
  for (ListUse& use : uses) std::erase_if(use.entries, is_unwanted);
  // Only a list whose rules read $app can treat the other Applications differently.
  for (std::size_t i = 0, count = uses.size(); i < count && applications.size() > 1; ++i) {
    uses[i].per_application = any_rule_reads_app(uses[i], !for_claim);
    if (!uses[i].per_application) continue;
    for (const Candidate* other : applications.subspan(1)) uses.emplace_back(uses[i]).candidate = other;
  }

  if (for_claim) std::ranges::for_each(uses, waive_rules_on_cluster_objects);
  provide_context(request, uses, snapshot, options.budget);

  RuleEngine& engine = snapshot.projects->engine();
  const auto started = std::chrono::steady_clock::now();
  evaluate_entries(request, uses, engine, options.budget);
  if (request.operation == Operation::update && !options.is_deletion && !options.adopts) {
    mark_existing_violations(request, uses, snapshot, options.budget);
  }
  const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started);

  if (for_claim) std::ranges::for_each(uses, drop_unproven_failures);

  // Elapsed time overstates CPU time on a busy machine, so messages always get a little.
  const JqBudget left{std::max(options.budget.time - spent, limits::least_message_time), options.budget.tenant};
  std::ranges::move(findings_of(request, uses, engine, for_claim ? std::nullopt : std::optional(left)),
                    std::back_inserter(evaluation.findings));
  std::erase_if(evaluation.findings, is_unwanted);
  for (ListUse& use : uses) {
    for (EntryTrace& trace : use.entries) evaluation.trace.emplace_back(std::move(trace)).candidate = use.candidate;
  }
  return evaluation;
}

}  // namespace projectgate
