#include "policy/decide.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/process/worker_frame.h"
#include "policy/applications/application_write.h"
#include "policy/evaluation/evaluate.h"
#include "policy/evaluation/harmless_update.h"
#include "policy/evaluation/scale.h"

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

bool denies(const Finding& finding) {
  return finding.mode == Mode::enforce;
}

// A rule that errs refutes no claim, or it would cost an owner its object.
bool refutes_claim(const Finding& finding) {
  return denies(finding) && finding.outcome == Outcome::fail;
}

// Gives a test of whether an Application has a finding that `counts`. One that names no Application is against all.
auto has_finding(const Evaluation& evaluation, bool (*counts)(const Finding&)) {
  std::set<std::string> apps;
  for (const Finding& finding : evaluation.findings) {
    if (counts(finding)) apps.insert(finding.app);
  }
  return [apps = std::move(apps)](const Candidate* each) { return apps.contains("") || apps.contains(each->app); };
}

void add_evaluation(Evaluation&& from, auto& to) {
  std::ranges::move(from.findings, std::back_inserter(to.findings));
  std::ranges::move(from.trace, std::back_inserter(to.trace));
}

// Before anything counts the denials.
Evaluation with_existing_as_warnings(Evaluation evaluation) {
  for (Finding& finding : evaluation.findings) {
    if (!finding.is_existing) continue;
    finding.mode = std::max(finding.mode, Mode::warn);
    finding.message.insert(0, "existing violation: ");
  }
  return evaluation;
}

// The projects that an Application is in, before and after a write.
std::vector<Candidate> projects_of_application(const Request& request, const Snapshot& snapshot) {
  std::vector<Candidate> projects;
  const Application after = read_application(request.object);
  const std::string before = request.old_object.is_null() ? "" : read_application(request.old_object).project;
  for (const std::string& project : std::set{after.project, before}) {
    // A project has no say in an Application that another Argo CD runs.
    if (project.empty() ||
        !is_in_source_namespace({.namespace_name = after.namespace_name, .project = project}, snapshot))
      continue;
    projects.push_back({.project = project,
                        .app = app_name(after, snapshot.options.argocd_namespace),
                        .cluster = after.cluster,
                        .application = request.object,
                        .manages_old_object = before == after.project});
  }
  return projects;
}

// Gathers the findings on one write.
struct Decision {
  const Request& request;
  const Attribution& attribution;
  const Snapshot& snapshot;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  std::optional<Request> of_scaled_workload = write_of_scaled_workload(request);
  Verdict verdict = {};

  // Each project gets a whole budget, until slow projects would take the write past the webhook's timeout.
  JqBudget budget_for(std::string_view project, bool can_change_verdict) const {
    const auto cutoff = can_change_verdict ? limits::write_time : limits::settled_write_time;
    const bool is_late = std::chrono::steady_clock::now() - started > cutoff * instrumentation_slowdown;
    return {is_late ? std::chrono::milliseconds(0) : limits::jq_time, project};
  }

  Evaluation evaluate_candidate(const ProjectApplications& applications, Rules rules, bool is_open) const {
    const auto of = [&](const Request& write) {
      return evaluate(write, applications, snapshot,
                      {.budget = budget_for(applications[0]->project, is_open),
                       .rules = rules,
                       .adopts = attribution.adopts,
                       .is_deletion = request.operation == Operation::remove});
    };
    Evaluation evaluation = of(request);
    // Deleting one of these deletes all that it holds, so a tenant may delete only what it may write.
    if (request.operation == Operation::remove && (request.key().is_crd() || request.key().is_namespace())) {
      add_evaluation(of(write_of_old_object(request, Operation::update)), evaluation);
    }
    if (of_scaled_workload) add_evaluation(of(*of_scaled_workload), evaluation);
    return with_existing_as_warnings(std::move(evaluation));
  }

  void judge_application() {
    std::vector<Candidate> projects = projects_of_application(request, snapshot);
    for (Candidate& project : projects) {
      if (!attribution.candidates.empty()) project.overlay = attribution.candidates.front().overlay;
    }
    verdict.application_projects = std::make_shared<const std::vector<Candidate>>(std::move(projects));
    const auto judge_write = [&](const Request& write) {
      for (const Candidate& project : *verdict.application_projects) {
        const EvaluationOptions options{.budget = budget_for(project.project, true), .of_application = true};
        add_evaluation(with_existing_as_warnings(evaluate(write, std::array{&project}, snapshot, options)), verdict);
      }
    };
    judge_write(request);
    if (const auto resumed = write_of_resumed_sync(request)) judge_write(*resumed);
  }

  void judge_candidates(const std::vector<ProjectApplications>& projects, Rules rules) {
    const bool seeks_one = attribution.one_candidate_suffices && rules != Rules::advisory;
    for (const ProjectApplications& applications : projects) {
      const bool is_open = rules != Rules::advisory && (seeks_one || std::ranges::none_of(verdict.findings, denies));
      Evaluation evaluation = evaluate_candidate(applications, rules, is_open);
      const auto passing = std::ranges::find_if_not(applications, has_finding(evaluation, denies));
      if (seeks_one && passing != applications.end()) {
        std::erase_if(evaluation.findings,
                      [&](const Finding& each) { return !each.app.empty() && each.app != (*passing)->app; });
        verdict = {
            .findings = std::move(evaluation.findings), .trace = std::move(evaluation.trace), .allowed_for = *passing};
        return;
      }
      add_evaluation(std::move(evaluation), verdict);
    }
  }

  std::string takeover_message(const Candidate& owner, const Candidate& taker, bool erred) const {
    const auto is_owners_sync = [&](const Candidate& each) { return each.is_syncing && each.project == owner.project; };
    // The owner may be the writer, and must not be told to give up its own object.
    if (std::ranges::any_of(attribution.candidates, is_owners_sync)) {
      return fmt::format("the project {} may not change an object of the Application {} of the project {}",
                         taker.project, owner.app, owner.project);
    }
    return fmt::format(
        "this object is managed by the Application {} of the project {}{} remove it from one of the two", owner.app,
        owner.project,
        erred ? ", whose rules could not be evaluated to see whether it may be; try again, have them repaired, or"
              : ";");
  }

  // Anyone can list any object, so a claim that rests on a list stands only if the claimant's own rules would let it
  // create the object as it is now.
  void judge_claims() {
    for (const ProjectApplications& claimants : by_project(attribution.claimants)) {
      const std::string& owner = claimants[0]->project;
      const auto taker =
          std::ranges::find_if(attribution.candidates, [&](const Candidate& each) { return each.project != owner; });
      if (taker == attribution.candidates.end()) continue;

      Evaluation evaluation;
      if (claimants[0]->evidence == Evidence::resources) {
        Request claim = write_of_old_object(request, Operation::create);
        claim.unknowns = nullptr;  // a rule that a plan leaves to the write may be the one that refutes the claim
        // On the writer's share of the workers, so that the write never waits in the claimant's queue.
        evaluation = evaluate(claim, claimants, snapshot, {budget_for(taker->project, true), Rules::of_claim});
      }
      const auto standing = std::ranges::find_if_not(claimants, has_finding(evaluation, refutes_claim));
      if (standing == claimants.end()) continue;

      verdict.taken_from = *standing;
      const std::string message = takeover_message(**standing, *taker, has_finding(evaluation, denies)(*standing));
      verdict.findings.insert(verdict.findings.begin(),
                              {.project = taker->project, .rule = "takeover", .message = message});
      return;
    }
  }
};

// Two Applications of one project, or the two evaluations of a deletion, can find the same thing.
void drop_repeats(std::vector<Finding>& findings) {
  if (findings.size() < 2) return;
  std::set<std::string> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    return !seen.insert(describe(finding).append(name_of(finding.mode))).second;
  });
}

std::vector<UsedException> exceptions_in(const std::vector<EntryTrace>& trace) {
  std::vector<UsedException> used;
  std::set<std::pair<std::string_view, const Exception*>> seen;
  for (const EntryTrace& entry : trace) {
    const std::string& project = entry.candidate->project;
    for (const EntryTrace::Step& step : entry.steps) {
      const Exception* each = step.exception;
      if (each == nullptr || !seen.emplace(project, each).second) continue;
      used.push_back(
          {project, owner_name(project, entry.policy), each->rule, each->reason, each->expires, each->where});
    }
  }
  return used;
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
  if (attribution.kind == Attribution::Kind::exempt || is_harmless_update(request)) return {};

  Decision decision{request, attribution, snapshot};
  Verdict& verdict = decision.verdict;
  const GateOptions& options = snapshot.options;
  const bool is_of_application = attribution.kind == Attribution::Kind::application;
  if (attribution.candidates.empty() && !is_of_application && options.unattributed != Unattributed::allow) {
    verdict.findings.push_back({.rule = "unattributed",
                                .mode = options.unattributed == Unattributed::deny ? Mode::enforce : Mode::warn,
                                .message = attribution.reason});
  }
  // Among several projects, warn and audit rules go last, so that they cannot use up the time of enforced ones.
  std::vector<ProjectApplications> projects = by_project(attribution.candidates);
  const bool several = projects.size() > 1;
  decision.judge_candidates(projects, several ? Rules::enforced : Rules::all);
  decision.judge_claims();
  if (verdict.allowed_for != nullptr) projects = {{verdict.allowed_for}};
  if (several) decision.judge_candidates(projects, Rules::advisory);
  // What an app of apps writes meets these rules too, so a plan and a check must say so.
  const bool is_due = is_of_application ? request.key().is("argoproj.io", "Application") && !request.object.is_null()
                                        : changes_or_syncs_application(request, options);
  if (is_due && !options.is_spoke) decision.judge_application();

  verdict.exceptions = exceptions_in(verdict.trace);
  drop_repeats(verdict.findings);
  apply_modes(options, verdict);
  return std::move(verdict);
}

JudgedObject judge(const Request& request, const Attribution& attribution, const Snapshot* snapshot) {
  Verdict verdict = snapshot != nullptr ? decide(request, attribution, *snapshot) : Verdict();
  Candidate writer = attribution.candidates.empty() ? Candidate() : attribution.candidates.front();
  if (attribution.kind == Attribution::Kind::application) {
    const Application application = read_application(request.subject());
    writer = {application.project,
              app_name(application, snapshot != nullptr ? snapshot->options.argocd_namespace : "")};
  }
  return {.group = request.group,
          .version = request.version,
          .kind = request.kind,
          .namespace_name = request.namespace_name,
          .name = request.name,
          .title = describe(request),
          .project = writer.project,
          .app = writer.app,
          .allowed = verdict.allowed,
          .findings = std::move(verdict.findings),
          .exceptions = std::move(verdict.exceptions)};
}

}  // namespace projectgate
