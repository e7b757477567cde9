#include "policy/model/project_index.h"

#include <algorithm>

#include "base/ranges.h"

namespace projectgate {
namespace {

// A rule to compile, where the result goes, and whose problem it is if it fails.
struct RuleSlot {
  Rule* rule;
  const std::string* field;
  std::string_view key;
  const Location* where;
  std::vector<Problem>* problems;
  std::span<const Lookup> lookups = {};

  void report(std::string_view cause) const {
    problems->push_back({"invalid-rule", fmt::format("{}.{}: {}", *field, key, cause), *where});
  }

  void fill(Rule compiled) const {
    if (const std::string& error = compile_error(compiled); !error.empty()) {
      report("does not compile: " + error);
    } else if (key == "key" && reads_any_variable(compiled)) {
      report("a key is worked out once for each object, so it cannot read a variable; test that in the rule instead");
    } else if (const std::string name = undeclared_lookup(compiled, lookups); !name.empty()) {
      report(fmt::format("there is no lookup named {}; declare it in spec.lookups of this ProjectPolicy",
                         json_quoted(name)));
    }
    *rule = std::move(compiled);
  }
};

struct RulesToCompile {
  std::vector<RuleSource> sources;
  std::vector<RuleSlot> slots;

  void add(const std::string& jq, const std::shared_ptr<const std::string>& defs, const RuleSlot& slot) {
    sources.push_back({jq, defs ? std::string_view(*defs) : ""});
    slots.push_back(slot);
  }

  void add(EntryLists& lists, std::span<Lookup> lookups, std::vector<Problem>& problems) {
    for (const ListKind list : all_list_kinds) {
      if (!lists[list]) continue;
      for (Entry& entry : *lists[list]) {
        for (Validation& each : entry.validations) {
          add(each.jq, entry.defs, {&each.rule, &each.field, "jq", &each.where, &problems, lookups});
          if (each.message_jq.empty()) continue;
          add(each.message_jq, entry.defs,
              {&each.message_rule, &each.field, "messageJq", &each.where, &problems, lookups});
        }
      }
    }
    for (Lookup& each : lookups) {
      if (!each.key_jq.empty())
        add(each.key_jq, each.defs, {&each.key, &each.field, "key", &each.key_where, &problems});
    }
  }

  std::vector<Rule> compile(RuleEngine& engine) const {
    std::vector<Rule> rules = engine.compile(sources);
    for (std::size_t i = 0; i < rules.size(); ++i) slots[i].fill(rules[i]);
    return rules;
  }
};

void find_lookup_sources(Policy& policy) {
  if (policy.lookups.empty()) return;
  std::vector<Rule> rules;
  policy.lists.for_each_validation([&](const Entry&, const Validation& validation) {
    rules.insert(rules.end(), {validation.rule, validation.message_rule});
  });
  for (Lookup& lookup : policy.lookups) lookup.source = source_for(lookup, rules);
}

// Files can define a name twice, which a cluster cannot. Which was meant is not ours to guess.
template <typename Owner>
void report_duplicates(std::vector<Owner>& owners, std::string_view kind) {
  std::map<std::string_view, Owner*> first_of;
  for (Owner& owner : owners) {
    const auto [first, is_new] = first_of.emplace(owner.name, &owner);
    if (is_new) continue;
    first->second->problems.push_back({"duplicate",
                                       fmt::format("metadata.name: the {} {} is also defined at {}; keep one", kind,
                                                   owner.name, describe(first->second->where)),
                                       owner.where});
  }
}

void merge_global_project(const Project& global, Project& project) {
  for (const ListKind list : all_list_kinds) {
    // As in Argo CD, a global project's empty list leaves an absent one absent.
    if (global.lists.entries(list).empty()) continue;
    if (!project.lists[list]) project.lists[list].emplace();
    for (Entry entry : global.lists.entries(list)) {
      entry.field.insert(0, global.name + ":");
      for (Validation& validation : entry.validations) validation.field.insert(0, global.name + ":");
      project.lists[list]->push_back(std::move(entry));
    }
  }
  append(project.destinations, global.destinations);
  append(project.service_accounts, global.service_accounts);
  append(project.source_repos, global.source_repos);
  append(project.problems, global.problems);
}

}  // namespace

ProjectIndex::ProjectIndex(std::vector<Project> projects, std::vector<Policy> policies, const Settings& settings,
                           std::shared_ptr<RuleEngine> engine)
    : engine_(std::move(engine)), policies_(std::move(policies)) {
  RulesToCompile rules;
  for (Project& project : projects) rules.add(project.lists, {}, project.problems);
  for (Policy& policy : policies_) rules.add(policy.lists, policy.lookups, policy.problems);
  const std::vector<Rule> compiled = rules.compile(*engine_);
  interrupted_ = std::ranges::any_of(compiled, compile_was_interrupted);
  context_sources_ = sources_for(compiled);
  for (Policy& policy : policies_) find_lookup_sources(policy);

  report_duplicates(projects, "AppProject");
  report_duplicates(policies_, "ProjectPolicy");
  for (const Project& project : projects) append(problems_, project.problems);
  for (const Policy& policy : policies_) append(problems_, policy.problems);

  std::map<std::string, Project> globals;
  for (const GlobalProject& global : settings.global_projects) {
    const auto found = std::ranges::find(projects, global.name, &Project::name);
    if (found != projects.end()) globals.emplace(global.name, *found);
  }
  for (Project& project : projects) {
    for (const GlobalProject& global : settings.global_projects) {
      if (global.name == project.name || !selects(global.selector, project.labels)) continue;
      if (!globals.contains(global.name)) break;  // as Argo CD does
      merge_global_project(globals.at(global.name), project);
    }
    const std::string name = project.name;
    projects_.emplace(name, GovernedProject{std::move(project)});
  }

  std::map<std::string_view, SharedSource> sources;
  if (const SharedSource& namespaces = context_sources_.namespaces) sources.emplace(namespaces->id, namespaces);
  for (const Policy& policy : policies_) {
    if (!link(policy) || !policy.problems.empty()) continue;
    for (const Lookup& lookup : policy.lookups) {
      if (lookup.source) sources.emplace(lookup.source->id, lookup.source);
    }
  }
  for (const auto& [id, source] : sources) cluster_sources_.push_back(source);
}

// Visits only the projects that share a glob's plain prefix, so a policy per project does not cost their square.
bool ProjectIndex::link(const Policy& policy) {
  bool covers_any = false;
  for (const std::string& glob : policy.projects.included) {
    const std::string prefix = glob.substr(0, glob.find_first_of("*?[\\"));
    for (auto at = projects_.lower_bound(prefix); at != projects_.end() && at->first.starts_with(prefix); ++at) {
      std::vector<const Policy*>& linked = at->second.policies;
      if ((!linked.empty() && linked.back() == &policy) || !covers(policy, at->second.project)) continue;
      linked.push_back(&policy);
      covers_any = true;
    }
  }
  return covers_any;
}

const GovernedProject* ProjectIndex::find(std::string_view project) const {
  const auto found = projects_.find(project);
  return found != projects_.end() ? &found->second : nullptr;
}

}  // namespace projectgate
