#include "policy/model/project_index.h"

#include <algorithm>

#include "base/ranges.h"
#include "policy/model/compile_rules.h"

namespace projectgate {
namespace {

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

// Every name that the glob matches starts with this.
std::string_view plain_prefix(std::string_view glob) {
  return glob.substr(0, glob.find_first_of("*?[\\"));
}

std::set<std::string> names_of_policies(const GovernedProject& governed) {
  std::set<std::string> names;
  for (const Policy* policy : governed.policies) names.insert(policy->name);
  return names;
}

}  // namespace

void ProjectIndex::SourceCounts::add(const SharedSource& source, int change) {
  if (!source) return;
  const auto at = by_id.try_emplace(source->id, Counted{source}).first;
  at->second.count += change;
  if (at->second.count == 0) by_id.erase(at);
}

std::vector<Rule> ProjectIndex::SourceCounts::readers() const {
  std::vector<Rule> rules;
  for (const auto& [id, counted] : by_id) append(rules, counted.source->readers);
  return rules;
}

ProjectIndex::ProjectIndex(std::vector<Project> projects, std::vector<Policy> policies, const Settings& settings,
                           std::shared_ptr<RuleEngine> engine)
    : engine_(std::move(engine)) {
  apply({.projects = std::move(projects), .policies = std::move(policies)}, settings, Order::as_given);
}

ProjectIndex ProjectIndex::revised(ProjectChanges changes, const Settings& settings) const {
  ProjectIndex next = *this;
  next.apply(std::move(changes), settings, Order::by_name);
  return next;
}

void ProjectIndex::apply(ProjectChanges changes, const Settings& settings, Order order) {
  compile_rules(changes.projects, changes.policies, *engine_);
  report_duplicates(changes.projects, "AppProject");
  report_duplicates(changes.policies, "ProjectPolicy");
  for (const Project& project : changes.projects) changes.removed_projects.push_back(project.name);
  for (const Policy& policy : changes.policies) changes.removed_policies.push_back(policy.name);

  // The projects to link anew. Until then they point to replaced policies, which the index before this one holds.
  std::set<std::string> stale(changes.removed_projects.begin(), changes.removed_projects.end());
  const auto is_stale = [&](const GlobalProject& global) { return stale.contains(global.name); };
  if (settings.global_projects != global_projects_ || std::ranges::any_of(global_projects_, is_stale)) {
    global_projects_ = settings.global_projects;
    for (const auto& [name, project] : written_) stale.insert(name);
  }

  for (const std::string& name : changes.removed_projects) remove_project(name);
  for (const std::string& name : changes.removed_policies) remove_policy(name, stale);
  std::size_t position = 0;
  const auto place_of = [&](const std::string& name) { return Place(order == Order::as_given ? ++position : 0, name); };
  for (Project& project : changes.projects) {
    const Place place = place_of(project.name);
    add_project(place, std::move(project));
  }
  for (Policy& policy : changes.policies) {
    const Place place = place_of(policy.name);
    add_policy(place, std::move(policy), stale);
  }
  for (const std::string& name : stale) link(name);
  summarise();
}

void ProjectIndex::add_project(const Place& place, Project project) {
  enter({Owner::project, place}, project.problems, rules_in(project.lists));
  if (written_.find(place.second) != nullptr) return;  // of duplicates, the first counts
  written_.put(place.second, std::make_shared<const Project>(std::move(project)));
}

void ProjectIndex::remove_project(const std::string& name) {
  const auto* project = written_.find(name);
  if (project == nullptr) return;
  withdraw({Owner::project, {0, name}}, rules_in((*project)->lists));
  written_.erase(name);
}

void ProjectIndex::add_policy(const Place& place, Policy policy, std::set<std::string>& stale) {
  const auto held = std::make_shared<const Policy>(std::move(policy));
  enter({Owner::policy, place}, held->problems, rules_in(held->lists, held->lookups));
  for (const std::string& glob : held->projects.included) {
    by_prefix_.put({std::string(plain_prefix(glob)), place}, held.get());
  }
  policies_.put(place, held);
  for (std::string& name : covered_by(*held)) stale.insert(std::move(name));
}

void ProjectIndex::remove_policy(const std::string& name, std::set<std::string>& stale) {
  const Policy* policy = find_policy(name);
  if (policy == nullptr) return;
  const Place place(0, name);
  withdraw({Owner::policy, place}, rules_in(policy->lists, policy->lookups));
  for (const std::string& glob : policy->projects.included) by_prefix_.erase({std::string(plain_prefix(glob)), place});
  for (std::string& project : covered_by(*policy)) stale.insert(std::move(project));
  policies_.erase(place);
}

void ProjectIndex::enter(const OwnerKey& owner, const std::vector<Problem>& problems, std::span<const Rule> rules) {
  if (!problems.empty()) faults_.put(owner, {problems, std::ranges::any_of(rules, compile_was_interrupted)});
  const ContextSources sources = sources_for(rules);
  namespace_sources_.add(sources.namespaces, 1);
  application_sources_.add(sources.applications, 1);
}

void ProjectIndex::withdraw(const OwnerKey& owner, std::span<const Rule> rules) {
  faults_.erase(owner);
  const ContextSources sources = sources_for(rules);
  namespace_sources_.add(sources.namespaces, -1);
  application_sources_.add(sources.applications, -1);
}

// Makes the GovernedProject of this name anew, or removes it.
void ProjectIndex::link(const std::string& name) {
  if (const GovernedProject* before = find(name)) count_lookups(*before, -1);
  const auto* written = written_.find(name);
  if (written == nullptr) return projects_.erase(name);

  GovernedProject governed{**written, policies_covering(**written)};
  for (const GlobalProject& global : global_projects_) {
    if (global.name == name || !selects(global.selector, governed.project.labels)) continue;
    const auto* found = written_.find(global.name);
    if (found == nullptr) break;  // as Argo CD does
    merge_global_project(**found, governed.project);
  }
  count_lookups(governed, 1);
  projects_.put(name, std::make_shared<const NamedProject>(name, std::move(governed)));
}

void ProjectIndex::count_lookups(const GovernedProject& governed, int change) {
  for (const Policy* policy : governed.policies) {
    if (!policy->problems.empty()) continue;
    for (const Lookup& lookup : policy->lookups) lookup_sources_.add(lookup.source, change);
  }
}

void ProjectIndex::summarise() {
  problems_.clear();
  interrupted_ = false;
  for (const auto& [owner, fault] : faults_) {
    append(problems_, fault.problems);
    interrupted_ = interrupted_ || fault.interrupted;
  }
  context_sources_ = {sources_for(namespace_sources_.readers()).namespaces,
                      sources_for(application_sources_.readers()).applications};
  SourceCounts sources = lookup_sources_;
  sources.add(context_sources_.namespaces, 1);
  cluster_sources_.clear();
  for (const auto& [id, counted] : sources.by_id) cluster_sources_.push_back(counted.source);
}

const GovernedProject* ProjectIndex::find(std::string_view project) const {
  const auto* found = projects_.find(project);
  return found != nullptr ? &(*found)->second : nullptr;
}

const Policy* ProjectIndex::find_policy(const std::string& name) const {
  const auto* found = policies_.find(Place(0, name));
  return found != nullptr ? found->get() : nullptr;
}

// This and covered_by() go by the plain prefixes of globs, so a policy per project does not cost their square.
std::vector<const Policy*> ProjectIndex::policies_covering(const Project& project) const {
  std::map<Place, const Policy*> found;
  for (std::size_t size = 0; size <= project.name.size(); ++size) {
    const std::pair first(project.name.substr(0, size), Place());
    for (auto at = by_prefix_.lower_bound(first); at != by_prefix_.end() && at->key.first == first.first; ++at) {
      if (covers(*at->value, project)) found.emplace(at->key.second, at->value);
    }
  }
  std::vector<const Policy*> policies;
  policies.reserve(found.size());
  for (const auto& [place, policy] : found) policies.push_back(policy);
  return policies;
}

std::vector<std::string> ProjectIndex::covered_by(const Policy& policy) const {
  std::set<std::string> names;
  for (const std::string& glob : policy.projects.included) {
    const std::string_view prefix = plain_prefix(glob);
    for (auto at = written_.lower_bound(prefix); at != written_.end() && at->key.starts_with(prefix); ++at) {
      if (covers(policy, *at->value)) names.insert(at->key);
      if (prefix == glob) break;
    }
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> ProjectIndex::projects_changed_since(const ProjectIndex& before) const {
  std::vector<std::string> names;
  projects_.for_each_change_since(before.projects_,
                                  [&](const std::string& name, auto, auto) { names.push_back(name); });
  return names;
}

std::set<std::string> ProjectIndex::policies_changed_since(const ProjectIndex& before) const {
  std::set<std::string> names;
  policies_.for_each_change_since(before.policies_,
                                  [&](const Place& place, auto, auto) { names.insert(place.second); });
  projects_.for_each_change_since(before.projects_, [&](const std::string&, const auto* was, const auto* is) {
    const auto old_names = was != nullptr ? names_of_policies((*was)->second) : std::set<std::string>();
    const auto new_names = is != nullptr ? names_of_policies((*is)->second) : std::set<std::string>();
    std::ranges::set_symmetric_difference(old_names, new_names, std::inserter(names, names.end()));
  });
  return names;
}

}  // namespace projectgate
