#include "policy/decide.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/process/worker_frame.h"
#include "policy/evaluation/evaluate.h"
#include "policy/evaluation/harmless_update.h"

namespace projectgate {
namespace {

using ProjectApplications = std::vector<const Candidate*>;

// In the order of each project's first Application.
std::vector<ProjectApplications> by_project(const std::vector<Candidate>& applications) {
  std::vector<ProjectApplications> projects;
  std::map<std::string_view, std::size_t> positions;
  for (const Candidate& application : applications) {
    const auto [position, is_new] = positions.try_emplace(application.project, projects.size());
    (is_new ? projects.emplace_back() : projects[position->second]).push_back(&application);
  }
  return projects;
}

// Each project has a budget of its own, which no other can use up. Budgets shrink as the write grows old, so that many
// slow projects cannot take it past the webhook's timeout.
class WriteClock {
 public:
  JqBudget next_budget(std::string_view tenant) const {
    const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(end_ - std::chrono::steady_clock::now());
    return {std::clamp(left, limits::least_jq_time, limits::jq_time), tenant};
  }

 private:
  std::chrono::steady_clock::time_point end_ =
      std::chrono::steady_clock::now() + limits::jq_write_time * instrumentation_slowdown;
};

bool denies(const Finding& finding) {
  return finding.mode == Mode::enforce;
}

// The first of a project's Applications that has no finding for which `counts` is true, or null.
const Candidate* first_without(bool (*counts)(const Finding&), const ProjectApplications& applications,
                               const std::vector<Finding>& findings) {
  std::set<std::string_view> concerned;
  for (const Finding& finding : findings) {
    if (counts(finding)) concerned.insert(finding.app);
  }
  if (concerned.contains("")) return nullptr;  // it concerns them all
  const auto found =
      std::ranges::find_if(applications, [&](const Candidate* each) { return !concerned.contains(each->app); });
  return found != applications.end() ? *found : nullptr;
}

void add_candidates_findings(const Request& request, const Attribution& attribution, const Snapshot& snapshot,
                             const WriteClock& clock, Verdict& verdict) {
  for (const ProjectApplications& applications : by_project(attribution.candidates)) {
    Evaluation evaluation =
        evaluate(request, applications, snapshot,
                 {.budget = clock.next_budget(applications[0]->project), .adopts = attribution.adopts});
    const Candidate* passing =
        attribution.one_candidate_suffices ? first_without(denies, applications, evaluation.findings) : nullptr;
    if (passing != nullptr) {
      std::erase_if(evaluation.findings,
                    [&](const Finding& each) { return !each.app.empty() && each.app != passing->app; });
      verdict = {
          .findings = std::move(evaluation.findings), .trace = std::move(evaluation.trace), .allowed_for = passing};
      return;
    }
    std::ranges::move(evaluation.findings, std::back_inserter(verdict.findings));
    std::ranges::move(evaluation.trace, std::back_inserter(verdict.trace));
  }
}

// Anyone can list any object, so a claim that rests on a list stands only if the claimant's own rules would let it
// create the object as it is now. A rule that errs refutes nothing, or it would cost an owner its object.
void add_takeover_finding(const Request& request, const Attribution& attribution, const Snapshot& snapshot,
                          const WriteClock& clock, Verdict& verdict) {
  const auto refutes = [](const Finding& finding) { return denies(finding) && finding.outcome == Outcome::fail; };
  for (const ProjectApplications& claimants : by_project(attribution.claimants)) {
    const std::string& owner = claimants[0]->project;
    const auto taker =
        std::ranges::find_if(attribution.candidates, [&](const Candidate& each) { return each.project != owner; });
    if (taker == attribution.candidates.end()) continue;

    Evaluation evaluation;
    if (claimants[0]->evidence == Evidence::resources) {
      // On the writer's share of the workers, so that the write never waits in the claimant's queue.
      evaluation = evaluate(write_of_old_object(request, Operation::create), claimants, snapshot,
                            {.budget = clock.next_budget(taker->project), .for_claim = true});
    }
    verdict.taken_from = first_without(refutes, claimants, evaluation.findings);
    if (verdict.taken_from == nullptr) continue;

    const bool erred = first_without(denies, {verdict.taken_from}, evaluation.findings) == nullptr;
    const std::string message = fmt::format(
        "this object is managed by the Application {} of the project {}{} remove it from one of the two",
        verdict.taken_from->app, owner,
        erred ? ", whose rules could not be evaluated to see whether it may be; have them repaired, or" : ";");
    verdict.findings.insert(verdict.findings.begin(),
                            {.project = taker->project, .rule = "takeover", .message = message});
    return;
  }
}

// Two Applications of one project, or the two evaluations of a deletion, can find the same thing.
void drop_repeats(std::vector<Finding>& findings) {
  if (findings.size() < 2) return;
  std::set<std::string> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    return !seen.insert(describe(finding).append(name_of(finding.mode))).second;
  });
}

void apply_modes(const GateOptions& options, Verdict& verdict) {
  if (options.warn_only) {
    for (Finding& finding : verdict.findings) finding.mode = std::max(finding.mode, Mode::warn);
    for (EntryTrace& trace : verdict.trace) trace.mode = std::max(trace.mode, Mode::warn);
  }
  verdict.allowed = std::ranges::none_of(verdict.findings, denies);
}

}  // namespace

Verdict decide(const Request& request, const Attribution& attribution, const Snapshot& snapshot) {
  Verdict verdict;
  if (attribution.kind == Attribution::Kind::exempt || is_harmless_update(request)) return verdict;

  const GateOptions& options = snapshot.options;
  if (attribution.candidates.empty() && options.unattributed != Unattributed::allow) {
    verdict.findings.push_back({.rule = "unattributed",
                                .mode = options.unattributed == Unattributed::deny ? Mode::enforce : Mode::warn,
                                .message = attribution.reason});
  }
  const WriteClock clock;
  add_candidates_findings(request, attribution, snapshot, clock, verdict);
  // Deleting one of these deletes all that it holds, so a tenant may delete only what it may write.
  if (request.operation == Operation::remove && (request.key().is_crd() || request.key().is_namespace())) {
    add_candidates_findings(write_of_old_object(request, Operation::update), attribution, snapshot, clock, verdict);
  }
  add_takeover_finding(request, attribution, snapshot, clock, verdict);

  drop_repeats(verdict.findings);
  apply_modes(options, verdict);
  return verdict;
}

JudgedObject judge(const Request& request, const Attribution& attribution, const Snapshot* snapshot) {
  Verdict verdict = snapshot != nullptr ? decide(request, attribution, *snapshot) : Verdict();
  const Candidate writer = attribution.candidates.empty() ? Candidate() : attribution.candidates.front();
  return {.group = request.group,
          .version = request.version,
          .kind = request.kind,
          .namespace_name = request.namespace_name,
          .name = request.name,
          .title = describe(request),
          .project = writer.project,
          .app = writer.app,
          .allowed = verdict.allowed,
          .findings = std::move(verdict.findings)};
}

}  // namespace projectgate
