#include "policy/evaluation/existing_violations.h"

#include <algorithm>

#include "base/json/paired_members.h"
#include "policy/applications/application_write.h"
#include "policy/apply/last_applied.h"
#include "policy/evaluation/unknowns.h"

namespace projectgate {
namespace {

// Anyone can list any object, so only a tracking id shows who manages one. A CRD has none that can be trusted.
bool manages_old_object(const Request& request, const ListUse& use, const Snapshot& snapshot) {
  const Candidate& candidate = *use.candidate;
  if (request.key().is_crd() || (request.unknowns != nullptr && request.unknowns->old_object)) return false;
  // An Application's tracking id names its parent, and not the project that it was in.
  if (candidate.manages_old_object || use.list == ListKind::applications) return candidate.manages_old_object;
  const std::string instance = tracked_by(request.old_object, request.key(), snapshot.settings);
  const std::string& home = snapshot.options.argocd_namespace;
  if (instance.empty()) return false;
  if (const Application* named = snapshot.applications.find_instance(instance, home)) {
    return named->project == candidate.project;
  }
  // A command that is told the project need not be given its Applications.
  const auto [namespace_name, name] = split_app_name(candidate.app, home);
  return candidate.evidence == Evidence::none &&
         (name.empty() || instance == instance_name(namespace_name, name, home));
}

// A restart, and every apply, changes these. No rule that reads all annotations is after them.
bool is_incidental(std::string_view parent, std::string_view key) {
  if (parent == "annotations") return key == "kubectl.kubernetes.io/restartedAt" || key == last_applied_key;
  return parent == "metadata" && (key == "generation" || key == "resourceVersion" || key == "managedFields");
}

// `key` is that of the two values. What a rule only tests, as in `.hostPath == null`, counts with all that is in it.
bool same_where_read(const FieldSelection& read, std::string_view key, const JsonView& before, const JsonView& after) {
  static const FieldSelection everything{.whole = true};
  const bool is_whole = read.whole || (read.depth > 0 && read.members.empty() && !read.each);
  const FieldSelection* each = is_whole ? &everything : read.each.get();
  if (before.is_array() && after.is_array()) {
    return each == nullptr || std::ranges::equal(before.items(), after.items(), [&](const auto& was, const auto& is) {
             return same_where_read(*each, "", was, is);
           });
  }
  const bool may_be_absent = key == "metadata" || key == "annotations" || key == "labels";
  const auto is_mapping = [&](const JsonView& value) {
    return value.is_object() || (may_be_absent && value.is_null());
  };
  if (!is_mapping(before) || !is_mapping(after)) return before == after;

  return std::ranges::all_of(paired_members(before, after), [&](const auto& member) {
    const std::string_view name = member.first;
    const auto& [was, is] = member.second;
    const auto named = read.members.find(name);
    return (named == read.members.end() || same_where_read(*named->second, name, was, is)) &&
           (each == nullptr || is_incidental(key, name) || same_where_read(*each, name, was, is));
  });
}

// Whether nothing that the rule reads can differ from when the old object was written, but the operation itself.
bool has_same_input(const Rule& rule, const Request& request) {
  using enum RuleVariable;
  for (const RuleVariable variable : {user, groups, application, app_project, namespace_object, lookups}) {
    if (reads(rule, variable)) return false;
  }
  return same_where_read(fields_read(rule), "", request.old_object, request.object);
}

// Steps that are excused all together, or not at all.
struct Objection {
  const ListUse* use;
  std::vector<EntryTrace::Step*> steps = {};
  bool is_possible = true;

  void add(const EntryTrace& trace, EntryTrace::Step& step, const Request& request) {
    steps.push_back(&step);
    is_possible =
        is_possible && applies_to(*trace.entry, Operation::create) && has_same_input(step.validation->rule, request);
  }
};

bool is_true(const EntryTrace::Step& step) {
  return step.result.kind == RuleResult::Kind::yes;
}

// A whitelist entry stops at its first failure, which must not hide a new one after it. Gives the steps that are not
// true once all have run.
Objection whitelist_objection(const Request& request, ListUse& use, RuleEngine& engine, const JqBudget& budget) {
  RuleBatch batch{.chains = {chain_for(use)}, .budget = budget};
  std::vector<EntryTrace::Step*> skipped;
  for (EntryTrace& trace : use.entries) {
    for (EntryTrace::Step& step : trace.steps) {
      if (step.result.kind != RuleResult::Kind::not_run) continue;
      batch.chains.front().rules.push_back(step.validation->rule.get());
      skipped.push_back(&step);
    }
  }
  std::vector<RuleResult> results = engine.run(request, batch);
  for (std::size_t i = 0; i < results.size(); ++i) skipped[i]->result = std::move(results[i]);

  Objection objection{&use};
  for (EntryTrace& trace : use.entries) {
    for (EntryTrace::Step& step : trace.steps) {
      if (!is_true(step)) objection.add(trace, step, request);
    }
  }
  return objection;
}

void add_objections(const Request& request, ListUse& use, std::vector<Objection>& objections) {
  for (EntryTrace& trace : use.entries) {
    if (is_requirement(use.list)) {
      for (EntryTrace::Step& step : trace.steps) {
        if (!is_true(step)) objections.emplace_back(Objection{&use}).add(trace, step, request);
      }
    } else if (const auto last = std::ranges::find_if_not(trace.steps, is_true);
               last == trace.steps.end() || last->result.kind == RuleResult::Kind::error) {
      Objection& objection = objections.emplace_back(Objection{&use});
      for (EntryTrace::Step& step : trace.steps) objection.add(trace, step, request);
    }
  }
}

// An error may be the machine's. It says nothing of a rule that can tell a create from an update.
bool is_same_result(const EntryTrace::Step& step, const RuleResult& on_old_object) {
  const Rule& rule = step.validation->rule;
  const bool tells_apart = reads(rule, RuleVariable::operation) || reads(rule, RuleVariable::old_object);
  if (step.result.kind == RuleResult::Kind::not_run) return !tells_apart;
  return step.result.kind == on_old_object.kind && (step.result.kind != RuleResult::Kind::error || !tells_apart);
}

}  // namespace

void mark_existing_violations(const Request& request, std::span<ListUse> uses, const Snapshot& snapshot,
                              const JqBudget& budget) {
  RuleEngine& engine = snapshot.projects->engine();
  std::vector<Objection> objections;
  for (ListUse& use : uses) {
    if (use.policy == nullptr || !use.policy->allows_existing_violations || use.entries.empty() ||
        !manages_old_object(request, use, snapshot)) {
      continue;
    }
    if (use.list == ListKind::applications) {
      Request compared = request;
      compared.object = with_overrides_only(request.object);
      compared.old_object = with_overrides_only(request.old_object);
      add_objections(compared, use, objections);
    } else if (!is_whitelist(use.list)) {
      add_objections(request, use, objections);
    } else if (std::ranges::none_of(use.entries, &EntryTrace::holds)) {
      objections.push_back(whitelist_objection(request, use, engine, budget));
    }
  }
  std::erase_if(objections, [](const Objection& each) { return !each.is_possible; });

  RuleBatch batch{.budget = budget};
  for (const Objection& objection : objections) {
    RuleChain& chain = batch.chains.emplace_back(chain_for(*objection.use));
    for (const EntryTrace::Step* step : objection.steps) chain.rules.push_back(step->validation->rule.get());
  }
  if (batch.chains.empty()) return;
  const std::vector<RuleResult> results = engine.run(write_of_old_object(request, Operation::create), batch);
  auto result = results.begin();
  for (const Objection& objection : objections) {
    bool is_existing = true;
    for (const EntryTrace::Step* step : objection.steps) is_existing &= is_same_result(*step, *result++);
    for (EntryTrace::Step* step : objection.steps) step->is_existing = is_existing;
  }
}

}  // namespace projectgate
