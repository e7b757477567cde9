#include "policy/offline/target.h"

#include <set>

#include "base/text.h"
#include "policy/model/refuse_problems.h"

namespace projectgate {
namespace {

// A bare name means the one in Argo CD's namespace, or else the first in any other.
const Application* named_application(const std::string& app, const Snapshot& snapshot) {
  if (app.empty()) return nullptr;
  const std::size_t slash = app.find('/');
  if (slash != std::string::npos) return snapshot.applications.find(app.substr(0, slash), app.substr(slash + 1));
  if (const Application* found = snapshot.applications.find(snapshot.options.argocd_namespace, app)) return found;
  for (const Application* other : snapshot.applications.all()) {
    if (other->name == app) return other;
  }
  return nullptr;
}

std::string assumed_namespace(const GovernedProject* governed) {
  if (governed == nullptr) return "default";
  std::set<std::string> names;
  for (const Destination& destination : governed->project.destinations) names.insert(destination.namespace_name);
  const bool only_one = names.size() == 1 && names.begin()->find_first_of("*?[{!") == std::string::npos;
  return only_one && !names.begin()->empty() ? *names.begin() : "default";
}

}  // namespace

Result<Candidate> choose_candidate(const Target& target, const Snapshot& snapshot) {
  Candidate candidate{.project = target.project, .app = target.app, .cluster = target.cluster};
  if (const Application* application = named_application(target.app, snapshot)) {
    candidate.app = app_name(*application, snapshot.options.argocd_namespace);
    if (candidate.project.empty()) candidate.project = application->project;
    if (candidate.cluster == Cluster{}) candidate.cluster = application->cluster;
  }

  const auto& projects = snapshot.projects->projects();
  if (projects.empty()) return fail("the files of -p hold no AppProject; add the project that the policies narrow");
  if (candidate.project.empty() && projects.size() == 1) candidate.project = projects.begin()->first;
  if (snapshot.projects->find(candidate.project) != nullptr) return candidate;

  const std::string listed = shortened(join(projects, ", ", [](const auto& each) { return each.first; }), 300);
  if (candidate.project.empty())
    return fail("the files of -p hold several projects; pass --project with one of {}", listed);
  return fail("the files of -p hold no AppProject named {}; they hold {}", candidate.project, listed);
}

Result<Policy> sole_policy(const std::string& project, const Snapshot& snapshot) {
  const GovernedProject* governed = snapshot.projects->find(project);
  Policy sole;
  std::vector<std::string> names;
  for (const Policy& policy : snapshot.projects->policies()) {
    if (!project.empty() &&
        !covers(policy.projects, project, governed != nullptr ? &governed->project.labels : nullptr))
      continue;
    sole = policy;
    names.push_back(policy.name);
  }
  if (names.size() > 1) {
    return fail("defs and params can come from one ProjectPolicy only; give -p the file of one of {}",
                join(names, ", "));
  }
  std::erase_if(sole.problems, [](const Problem& problem) { return problem.code == "invalid-rule"; });
  TRY(refuse_problems(sole.problems));
  return sole;
}

std::string given_namespace(const Target& target, const Snapshot& snapshot) {
  const Application* application = named_application(target.app, snapshot);
  return target.namespace_name.empty() && application != nullptr ? application->destination_namespace
                                                                 : target.namespace_name;
}

bool any_rule_of(std::string_view project, const Snapshot& snapshot, const std::function<bool(const Rule&)>& test) {
  const GovernedProject* governed = snapshot.projects->find(project);
  if (governed == nullptr) return false;
  bool holds = false;
  const auto look_at = [&](const Entry&, const Validation& validation) { holds = holds || test(validation.rule); };
  governed->project.lists.for_each_validation(look_at);
  for (const Policy* policy : governed->policies) policy->lists.for_each_validation(look_at);
  return holds;
}

std::vector<std::string> context_gaps(const Target& target, const Candidate& candidate, const Snapshot& snapshot) {
  const auto is_read = [&](RuleVariable variable) {
    return any_rule_of(candidate.project, snapshot, [&](const Rule& rule) { return reads(rule, variable); });
  };
  std::vector<std::string> gaps;
  if (is_read(RuleVariable::application) && named_application(target.app, snapshot) == nullptr) {
    gaps.emplace_back("$application is null; pass --app, and add that Application to -p");
  }
  if (candidate.cluster == Cluster{} && is_read(RuleVariable::cluster)) {
    gaps.emplace_back("$cluster is assumed to be Argo CD's own; pass --server and --server-name for another");
  }
  if (target.inventory_paths.empty() && any_rule_of(candidate.project, snapshot, reads_cluster_objects)) {
    gaps.emplace_back(
        "lookups and $namespaceObject see only these manifests; pass --inventory with the cluster's objects");
  }
  return gaps;
}

RequestBuilder request_builder(const Target& target, const Candidate& candidate, Role role, const Snapshot& snapshot) {
  const std::string given = given_namespace(target, snapshot);
  return {.scopes = *snapshot.scopes,
          .default_namespace = given.empty() ? assumed_namespace(snapshot.projects->find(candidate.project)) : given,
          .actor = complete_actor(target.actor, role, snapshot.options.argocd_namespace),
          .defaults = snapshot.defaults,
          .applies_defaults = !target.as_written};
}

}  // namespace projectgate
