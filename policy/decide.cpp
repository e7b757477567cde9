#include "policy/decide.h"

#include <algorithm>
#include <set>

#include "policy/evaluation/harmless_update.h"
#include "policy/evaluation/list_findings.h"

namespace projectgate {
namespace {

// An Application names its cluster by server or by name; for our own we know both.
Cluster full_cluster(Cluster named, const GateOptions& options) {
  while (named.server.ends_with('/')) named.server.pop_back();  // as Argo CD does
  const bool is_ours = named.server.empty() ? !named.name.empty() && named.name == options.cluster.name
                                            : named.server == options.cluster.server && named.name.empty();
  return is_ours ? options.cluster : named;
}

std::string destination_denial(const Project& project, const Cluster& cluster, const std::string& namespace_name) {
  const std::string& where = cluster.server.empty() ? cluster.name : cluster.server;
  std::string message = fmt::format("the namespace {}{}{} is not among the project's destinations", namespace_name,
                                    where.empty() ? "" : " on ", where);
  const auto needs_other_half = [&](const Destination& destination) {
    const std::string& pattern = cluster.server.empty() ? destination.server : destination.name;
    return !pattern.empty() && pattern != "*";
  };
  if (cluster.server.empty() != cluster.name.empty() &&
      std::any_of(project.destinations.begin(), project.destinations.end(), needs_other_half)) {
    message += fmt::format("; some go by the cluster's {}, which projectgate was not given",
                           cluster.server.empty() ? "URL" : "name");
  }
  return message;
}

// An entry that is enforced must not be switched off by a fault in a policy that otherwise only warns.
Mode strictest_mode(const Policy* policy) {
  static_assert(Mode::enforce < Mode::warn && Mode::warn < Mode::audit);
  Mode strictest = mode_of(policy);
  for (const ListKind list : all_list_kinds) {
    if (policy == nullptr || !policy->lists[list]) continue;
    for (const Entry& entry : *policy->lists[list]) strictest = std::min(strictest, mode_of(policy, &entry));
  }
  return strictest;
}

void judge_attribution(const Attribution& attribution, const GateOptions& options, std::vector<Finding>& findings) {
  if (attribution.candidates.empty() && options.unattributed != Unattributed::allow) {
    findings.push_back({.rule = "unattributed",
                        .mode = options.unattributed == Unattributed::deny ? Mode::enforce : Mode::warn,
                        .message = attribution.reason});
  }
  if (const std::optional<Candidate>& owner = attribution.taken_from) {
    const auto is_other = [&](const Candidate& candidate) { return candidate.project != owner->project; };
    const auto taker = std::find_if(attribution.candidates.begin(), attribution.candidates.end(), is_other);
    findings.push_back({.project = taker != attribution.candidates.end() ? taker->project : "",
                        .rule = "takeover",
                        .message = fmt::format("this object is managed by the Application {} of the project {}; remove "
                                               "it from one of the two",
                                               owner->app, owner->project)});
  }
}

// False if the project or policy is unusable, which is then its only finding.
bool judge_usable(const Project& project, const Policy* policy, std::vector<Finding>& findings) {
  const std::vector<Problem>& problems = policy != nullptr ? policy->problems : project.problems;
  if (problems.empty()) return true;
  findings.push_back(
      {project.name, owner_name(project, policy), problems[0].code, Outcome::error, strictest_mode(policy),
       "the rules are unusable until an administrator repairs them: " + problems[0].message, problems[0].where});
  return false;
}

// All that a project has to say beside its lists, which go into `uses`.
void judge_project(const Request& request, const Candidate& candidate, bool adopts, const Snapshot& snapshot,
                   std::vector<Finding>& findings, std::vector<ListUse>& uses) {
  const GovernedProject* governed = snapshot.projects->find(candidate.project);
  if (governed == nullptr) {
    findings.push_back({candidate.project, "", "project", Outcome::error, Mode::enforce,
                        fmt::format("there is no AppProject named {}", json_quoted(candidate.project))});
    return;
  }
  const Project& project = governed->project;
  if (snapshot.options.require_policy && governed->policies.empty()) {
    findings.push_back({project.name, "", "policy-required", Outcome::fail, Mode::enforce,
                        "no ProjectPolicy covers this project, and this cluster requires one"});
  }
  const Cluster cluster = full_cluster(candidate.cluster, snapshot.options);
  if (!request.namespace_name.empty() && !permits_destination(project, cluster, request.namespace_name)) {
    findings.push_back({project.name, owner_name(project, nullptr), "destinations", Outcome::fail, Mode::enforce,
                        destination_denial(project, cluster, request.namespace_name), project.where});
  }
  if (judge_usable(project, nullptr, findings)) select_entries(request, candidate, project, nullptr, uses);
  for (const Policy* policy : governed->policies) {
    if (!judge_usable(project, policy, findings)) continue;
    if (adopts && !policy->allows_adoption) {
      findings.push_back({project.name, owner_name(project, policy), "adoption", Outcome::fail, policy->mode,
                          "this object exists and no Application manages it; the project may not adopt it",
                          policy->where});
    }
    select_entries(request, candidate, project, policy, uses);
  }
}

void judge_candidates(const Request& request, const Attribution& attribution, const Snapshot& snapshot,
                      Verdict& verdict) {
  std::vector<ListUse> uses;
  for (const Candidate& candidate : attribution.candidates) {
    judge_project(request, candidate, attribution.adopts, snapshot, verdict.findings, uses);
  }
  RuleEngine& engine = snapshot.projects->engine();
  const auto started = std::chrono::steady_clock::now();
  evaluate_entries(request, uses, engine);
  const auto spent = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started);

  // Elapsed time overstates CPU time on a busy machine, so messages always get a little.
  for (Finding& finding : findings_of(request, uses, engine, std::max(limits::jq_time - spent, limits::jq_time / 10))) {
    verdict.findings.push_back(std::move(finding));
  }
  for (ListUse& use : uses) std::move(use.entries.begin(), use.entries.end(), std::back_inserter(verdict.trace));
}

// Two Applications of one project, or the two judgements of a deletion, find the same things.
void drop_repeats(std::vector<Finding>& findings) {
  if (findings.size() < 2) return;
  std::set<std::string> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    return !seen.insert(describe(finding).append(name_of(finding.mode))).second;
  });
}

}  // namespace

Verdict decide(const Request& request, const Attribution& attribution, const Snapshot& snapshot) {
  Verdict verdict;
  if (attribution.kind == Attribution::Kind::exempt || is_harmless_update(request)) return verdict;

  judge_attribution(attribution, snapshot.options, verdict.findings);
  judge_candidates(request, attribution, snapshot, verdict);
  // Deleting one of these deletes all that it holds, so a tenant may delete only what it may write.
  if (request.operation == Operation::remove && (request.is_crd() || request.is_namespace())) {
    Request unchanged = request;
    unchanged.operation = Operation::update;
    unchanged.object = request.old_object;
    judge_candidates(unchanged, attribution, snapshot, verdict);
  }

  drop_repeats(verdict.findings);
  for (Finding& finding : verdict.findings) {
    if (snapshot.options.warn_only && finding.mode == Mode::enforce) finding.mode = Mode::warn;
    verdict.allowed = verdict.allowed && finding.mode != Mode::enforce;
  }
  return verdict;
}

}  // namespace projectgate
