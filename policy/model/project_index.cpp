#include "policy/model/project_index.h"

#include <algorithm>

#include "base/ranges.h"

namespace projectgate {
namespace {

// A rule to compile, where the result goes, and whose problem it is if it fails.
struct RuleSlot {
  Rule* rule;
  const Validation* validation;
  std::string_view key;
  std::vector<Problem>* problems;
};

struct RulesToCompile {
  std::vector<RuleSource> sources;
  std::vector<RuleSlot> slots;

  void add(EntryLists& lists, std::vector<Problem>& problems) {
    for (const ListKind list : all_list_kinds) {
      if (!lists[list]) continue;
      for (Entry& entry : *lists[list]) {
        const std::string_view defs = entry.defs ? std::string_view(*entry.defs) : "";
        for (Validation& validation : entry.validations) {
          sources.push_back({validation.jq, defs});
          slots.push_back({&validation.rule, &validation, "jq", &problems});
          if (validation.message_jq.empty()) continue;
          sources.push_back({validation.message_jq, defs});
          slots.push_back({&validation.message_rule, &validation, "messageJq", &problems});
        }
      }
    }
  }

  void compile(RuleEngine& engine) const {
    std::vector<Rule> rules = engine.compile(sources);
    for (std::size_t i = 0; i < rules.size(); ++i) {
      const RuleSlot& slot = slots[i];
      if (const std::string& error = compile_error(rules[i]); !error.empty()) {
        slot.problems->push_back({"invalid-rule",
                                  fmt::format("{}.{}: does not compile: {}", slot.validation->field, slot.key, error),
                                  slot.validation->where});
      }
      *slot.rule = std::move(rules[i]);
    }
  }
};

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
  for (Project& project : projects) rules.add(project.lists, project.problems);
  for (Policy& policy : policies_) rules.add(policy.lists, policy.problems);
  rules.compile(*engine_);
  interrupted_ =
      std::ranges::any_of(rules.slots, [](const RuleSlot& slot) { return compile_was_interrupted(*slot.rule); });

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
      if (global.name == project.name || !applies_to(global, project.labels)) continue;
      if (!globals.contains(global.name)) break;  // as Argo CD does
      merge_global_project(globals.at(global.name), project);
    }
    const std::string name = project.name;
    projects_.emplace(name, GovernedProject{std::move(project)});
  }
  for (const Policy& policy : policies_) link(policy);
}

// Visits only the projects that share a glob's plain prefix, so a policy per project does not cost their square.
void ProjectIndex::link(const Policy& policy) {
  for (const std::string& glob : policy.projects) {
    const std::string prefix = glob.substr(0, glob.find_first_of("*?[\\"));
    for (auto at = projects_.lower_bound(prefix); at != projects_.end() && at->first.starts_with(prefix); ++at) {
      std::vector<const Policy*>& linked = at->second.policies;
      if ((linked.empty() || linked.back() != &policy) && covers(policy, at->first)) linked.push_back(&policy);
    }
  }
}

const GovernedProject* ProjectIndex::find(std::string_view project) const {
  const auto found = projects_.find(project);
  return found != projects_.end() ? &found->second : nullptr;
}

}  // namespace projectgate
