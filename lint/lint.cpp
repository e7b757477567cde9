#include "lint/lint.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "base/ranges.h"
#include "base/text.h"
#include "lint/checks/checks.h"
#include "policy/model/glob.h"

namespace projectgate::lint {
namespace {

Inferred object_selected_by(const Selection& selection) {
  Inferred object = no_value();
  for (const KnownKind* kind : selection.kinds) append(object.shapes, shapes_of(*kind));
  if (object.shapes.empty()) object.shapes = {&builtin_schemas().any_object};
  return object;
}

const Schemas& schemas_in(const Surroundings& surroundings) {
  static const Schemas builtin;
  return surroundings.schemas != nullptr ? *surroundings.schemas : builtin;
}

using RuleCheck = void (*)(const RuleUnderCheck&, const Reporter&);

// Whether it may take one field from one kind and another from another, as `.spec.className // .metadata.name` does.
bool has_alternatives(const JqFacts& facts) {
  return facts.asks_kind() || std::ranges::any_of(facts.binaries, [](const JqFacts::Binary& each) {
           return each.op == "," || (each.op == "//" && !each.right.path.empty());
         });
}

// Lints all that holds jq in one project, or in one policy.
class JqLinter {
 public:
  JqLinter(const Surroundings& surroundings, const Policy* policy, std::vector<Diagnostic>& problems)
      : schemas_(schemas_in(surroundings)),
        policy_(policy),
        variables_(schemas_, policy != nullptr ? std::span(policy->lookups) : std::span<const Lookup>()),
        problems_(problems) {}

  void lint_entry(const Entry& entry, ListKind list, std::span<const EntryLists* const> neighbours) {
    const Reporter report(problems_, entry.field, entry.where);
    const Selection selection = check_unknown_kind(entry, list, schemas_, report);
    const EntryUnderCheck subject{entry, list, policy_ == nullptr, neighbours};
    check_foreign_glob(entry, report);
    check_wrong_scope(entry, list, selection, report);
    check_shadowed_entry(entry, list, *neighbours.front(), report);
    check_pods_alone(subject, report);
    check_other_version(subject, selection, inputs_for(entry, selection), report);
    for (const Validation& each : entry.validations) {
      run({check_hyphen_in_field, check_unknown_path, check_result, check_quantity, check_constant_comparison,
           check_missing_value, check_loose_match, check_path_to_pod},
          each.jq, entry, list, selection, Reporter(problems_, each.field, each.where));
      run({check_unknown_path}, each.message_jq, entry, list, selection,
          Reporter(problems_, each.field + ".messageJq", each.where));
    }
  }

  // A key runs on the objects that are looked up, and on those that are judged.
  void lint_key(const Lookup& lookup) {
    const std::optional<JqNode> key = parse_jq(lookup.key_jq);
    const Entry looked_up{.group = lookup.of.group, .kind = lookup.of.kind, .defs = lookup.defs};
    std::vector<Selection> sides = {selection_of(looked_up, schemas_)};
    for (const Entry* entry : entries_that_read(lookup, *policy_)) sides.push_back(selection_of(*entry, schemas_));
    Selection both{.exhaustive = true};
    for (const Selection& side : sides) {
      for (const KnownKind* kind : side.kinds) {
        if (!contains(both.kinds, kind)) both.kinds.push_back(kind);
      }
      both.exhaustive &= side.exhaustive;
    }
    both.is_partial = !both.exhaustive;
    if (key && has_alternatives(gather_facts(*key, inputs_for(looked_up, both)))) sides = {both};
    for (const Selection& side : sides) {
      run({check_hyphen_in_field, check_unknown_path, check_failing_key}, lookup.key_jq, looked_up, ListKind::require,
          side, Reporter(problems_, lookup.field + ".key", lookup.key_where));
    }
  }

  void lint_path_to_template(const GroupKind& workload, const std::string& path, const Reporter& report) {
    const Entry entry{.group = workload.group, .kind = workload.kind};
    run({check_unknown_path}, path, entry, ListKind::require, selection_of(entry, schemas_), report);
  }

 private:
  const JqNode* parsed(const std::string* defs) {
    if (defs == nullptr) return nullptr;
    const auto [place, is_new] = definitions_.try_emplace(defs);
    if (is_new) place->second = parse_own_defs(*defs).value_or(JqNode{});
    return &place->second;
  }

  JqInputs inputs_for(const Entry& entry, const Selection& selection) {
    return {.object = object_selected_by(selection),
            .params = policy_ != nullptr ? policy_->params : JsonView(),
            .defs = parsed(entry.defs.get()),
            .variables = &variables_.shapes()};
  }

  void run(std::initializer_list<RuleCheck> checks, const std::string& jq, const Entry& entry, ListKind list,
           const Selection& selection, const Reporter& report) {
    const auto syntax = parse_jq(jq);
    const JqFacts facts = syntax ? gather_facts(*syntax, inputs_for(entry, selection)) : JqFacts{};
    for (const RuleCheck check : checks) check({jq, facts, selection, entry, list, variables_}, report);
  }

  const Schemas& schemas_;
  const Policy* policy_;  // null for an AppProject
  Variables variables_;
  std::vector<Diagnostic>& problems_;
  std::map<const std::string*, JqNode> definitions_;
};

void lint_workloads(const Policy& policy, const Surroundings& surroundings, JqLinter& linter,
                    std::vector<Diagnostic>& problems) {
  // An item that could not be read would put the numbers out of step.
  if (!policy.problems.empty()) return;
  const Document* document = surroundings.document;
  for (std::size_t i = 0; i < policy.workloads.size(); ++i) {
    const auto reporter = [&](std::string_view key) {
      const std::string field = fmt::format("spec.workloads[{}].{}", i, key);
      return Reporter(problems, field, document != nullptr ? document->locate(field) : policy.where);
    };
    check_workload_kind(policy.workloads[i], schemas_in(surroundings), reporter("kind"));
    if (document == nullptr) continue;
    const Json& item = value_at(document->value(), {"spec", "workloads"}).at(i);
    linter.lint_path_to_template(policy.workloads[i], text_at(item, {"podTemplate"}), reporter("podTemplate"));
  }
}

Diagnostic diagnostic_of(const Notice& notice) {
  const auto as = [&](const char* code, Severity severity) {
    return Diagnostic{code, severity, notice.message, notice.where};
  };
  switch (notice.kind) {
    case Notice::Kind::no_projects:
      return as("no-projects", Severity::warning);
    case Notice::Kind::unmatched_exception:
      return as("unmatched-exception", Severity::note);
    case Notice::Kind::expiring_exception:
      return as("expiring-exception", Severity::note);
    case Notice::Kind::expired_exception:
      break;
  }
  return as("expired-exception", Severity::warning);
}

// A misspelt exclusion leaves its project under the policy.
void check_exclusions(const Policy& policy, const ProjectIndex& index, std::vector<Diagnostic>& problems) {
  for (const std::string& glob : policy.projects.excluded) {
    const auto matches = [&](const auto& project) { return name_glob_matches(glob, project.first); };
    if (index.projects().empty() || std::ranges::any_of(index.projects(), matches)) continue;
    problems.push_back(
        {"unmatched-exclusion", Severity::note,
         fmt::format("spec.projects: {} leaves out no AppProject; correct it, or remove it", json_quoted("!" + glob)),
         policy.projects.where});
  }
}

// Null unless exactly one stands there, which several items of a list on one line need not.
const Document* document_at(const Location& where, std::span<const Document> documents) {
  if (std::ranges::count(documents, where, &Document::where) != 1) return nullptr;
  return &*std::ranges::find(documents, where, &Document::where);
}

// Leaves out the entries of rule sets, which the user neither wrote nor can change.
template <typename Visit>
void for_each_own_entry(const EntryLists& lists, Visit visit) {
  for (const ListKind list : all_list_kinds) {
    for (const Entry& entry : lists.entries(list)) {
      if (entry.rule_set.empty()) visit(entry, list);
    }
  }
}

}  // namespace

std::vector<Diagnostic> lint_project(const Project& project, const Surroundings& surroundings) {
  std::vector<Diagnostic> problems;
  JqLinter linter(surroundings, nullptr, problems);
  std::vector<const EntryLists*> neighbours = {&project.lists};
  for (const Policy* policy : surroundings.policies) neighbours.push_back(&policy->lists);
  for_each_own_entry(project.lists, [&](const Entry& entry, ListKind list) {
    linter.lint_entry(entry, list, neighbours);
    const Reporter report(problems, entry.field, entry.where);
    check_stock_globs(entry, report);
    check_inline_blacklist(entry, list, report);
  });
  for (const auto& destination : project.destinations) {
    check_destination_globs(destination, Reporter(problems, "spec.destinations", project.where));
  }
  check_open_negation(project, Reporter(problems, "spec.destinations", project.where));
  check_gate_bypass(project, surroundings, Reporter(problems, "spec", project.where));
  return in_source_order(std::move(problems));
}

std::vector<Diagnostic> lint_policy(const Policy& policy, const Surroundings& surroundings) {
  std::vector<Diagnostic> problems;
  JqLinter linter(surroundings, &policy, problems);
  const std::array neighbours = {&policy.lists};
  for_each_own_entry(policy.lists,
                     [&](const Entry& entry, ListKind list) { linter.lint_entry(entry, list, neighbours); });
  for (const Lookup& lookup : policy.lookups) {
    if (!lookup.rule_set.empty()) continue;
    check_lookup_kind(lookup, schemas_in(surroundings), surroundings.schemas != nullptr,
                      Reporter(problems, lookup.field + ".kind", lookup.where));
    check_unused_lookup(lookup, policy, Reporter(problems, lookup.field, lookup.where));
    if (!lookup.key_jq.empty()) linter.lint_key(lookup);
  }
  lint_workloads(policy, surroundings, linter, problems);
  for (const Notice& notice : notices_of(policy, surroundings.projects, surroundings.now)) {
    problems.push_back(diagnostic_of(notice));
  }
  for (const auto& exception : policy.exceptions) {
    check_exception(exception, policy, Reporter(problems, exception.field, exception.where));
  }
  return in_source_order(std::move(problems));
}

std::vector<Diagnostic> lint_snapshot(const Snapshot& snapshot, std::span<const Document> documents,
                                      const Schemas& schemas) {
  const ProjectIndex& index = *snapshot.projects;
  Surroundings surroundings{&schemas, snapshot.options.argocd_namespace, snapshot.options.own_namespace};
  std::vector<Diagnostic> problems;
  for (const auto& problem : index.problems()) {
    problems.push_back({problem.code, Severity::error, problem.message, problem.where});
  }
  for (const Error& each : snapshot.misplaced)
    problems.push_back({"misplaced", Severity::warning, each.message, each.where});
  for (const Policy& policy : index.policies()) {
    const std::vector<std::string> covered = index.covered_by(policy);
    Surroundings of_policy = surroundings;
    if (!index.projects().empty()) of_policy.projects = covered;
    if (!policy.workloads.empty()) of_policy.document = document_at(policy.where, documents);
    append(problems, lint_policy(policy, of_policy));
    check_exclusions(policy, index, problems);
  }
  for (const auto& [name, governed] : index.projects()) {
    surroundings.policies = governed.policies;
    append(problems, lint_project(governed.project, surroundings));
  }
  return in_source_order(std::move(problems));
}

}  // namespace projectgate::lint
