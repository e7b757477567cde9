#include "webhook/policy_gate.h"

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "kube/list.h"
#include "policy/applications/application_write.h"
#include "policy/decide.h"
#include "policy/model/glob.h"
#include "webhook/action_button.h"
#include "webhook/policy_review.h"
#include "webhook/verdict_report.h"

namespace projectgate::webhook {
namespace {

std::string_view project_named_by(const JsonView& application) {
  const std::string_view project = application["spec"]["project"].text();
  return project.empty() ? "default" : project;
}

// Without its AppProject, only the name can rule a policy out.
bool may_have_application_rules(std::string_view project, const ProjectIndex& index) {
  const GovernedProject* governed = index.find(project);
  return std::ranges::any_of(index.policies(), [&](const Policy& policy) {
    return policy.lists[ListKind::applications] &&
           (governed != nullptr ? covers(policy, governed->project)
                                : any_glob_matches(policy.projects.included, project));
  });
}

void add_answer(Answer from, Answer& to) {
  if (!from.allowed) to.message += (to.allowed ? "" : "; ") + from.message;
  to.allowed = to.allowed && from.allowed;
  std::ranges::move(from.warnings, std::back_inserter(to.warnings));
}

void log_refusal(const Request& request, const Answer& answer) {
  if (answer.allowed) return;
  log_info("refused", {{"object", describe(request)}, {"user", request.actor.user}, {"reason", answer.message}});
}

}  // namespace

// A project can be made just before its first Application.
std::shared_ptr<const Snapshot> PolicyGate::snapshot_for(const Request& request) {
  SnapshotFeed::News news = snapshots_.news();
  const std::string_view project = project_named_by(request.object);
  const auto is_behind = [&] {
    const ProjectIndex& index = *news.snapshot->projects;
    return index.find(project) == nullptr && may_have_application_rules(project, index);
  };
  if (!news.snapshot || !is_behind() || !changes_or_syncs_application(request, news.snapshot->options)) {
    return news.snapshot;
  }
  const Quota::Share place(waiting_, 1);
  const auto deadline = std::chrono::steady_clock::now() + catch_up_;
  while (place && is_behind() && snapshots_.await(news, deadline)) {
  }
  return news.snapshot;
}

Answer PolicyGate::judge_application(const Review& review, const Snapshot& snapshot) {
  const Verdict verdict = decide(review.request, {.kind = Attribution::Kind::application}, snapshot);
  if (verdict.application_projects) log_verdict(review, *verdict.application_projects, verdict);
  metrics_.count_application(project_named_by(review.request.object), verdict, snapshot);
  return verdict_answer(verdict);
}

// This webhook may fail open, so an HTTP error would let deeply nested Helm values take an Application past its rules.
https::Response PolicyGate::answer_unreadable(std::string_view body, const Error& error) {
  const auto review = parse_review(body, kube::served_nesting);
  const auto snapshot = snapshots_.current();
  const auto has_rules = [&](const JsonView& application) {
    return !application.is_null() && may_have_application_rules(project_named_by(application), *snapshot->projects);
  };
  if (!review || !snapshot || snapshot->options.warn_only || !review->request.key().is("argoproj.io", "Application") ||
      !(has_rules(review->request.object) || has_rules(review->request.old_object))) {
    return https::text_response(400, error.message);
  }
  const Answer answer{
      .allowed = false,
      .message = fmt::format("this Application is nested more than {} deep, so its project's rules cannot judge it; "
                             "move its deepest values into a file",
                             limits::nesting)};
  log_refusal(review->request, answer);
  return {.body = format_answer(review->uid, answer)};
}

https::Response PolicyGate::validate(std::string_view body) {
  const auto review = parse_review(body);
  if (!review) return answer_unreadable(body, review.error());
  const Request& request = review->request;
  const auto snapshot = snapshot_for(request);
  if (!snapshot) return https::text_response(503, "the policies are not loaded yet");
  // The gate is not asked about argocd-server's writes of an Application that no other Application has synced.
  if (const auto refusal = refuse_unanswered_press(request, snapshot->options)) {
    return {.body = format_answer(review->uid, *refusal)};
  }

  Answer answer = review_policy(request, *snapshot, cluster_);
  log_refusal(request, answer);
  if (changes_or_syncs_application(request, snapshot->options)) {
    add_answer(judge_application(*review, *snapshot), answer);
  }
  return {.body = format_answer(review->uid, answer)};
}

}  // namespace projectgate::webhook
