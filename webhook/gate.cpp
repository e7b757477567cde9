#include "webhook/gate.h"

#include <algorithm>
#include <map>
#include <thread>

#include "base/log.h"
#include "base/text.h"
#include "policy/decide.h"
#include "policy/evaluation/harmless_update.h"
#include "webhook/action_button.h"
#include "webhook/review.h"
#include "webhook/verdict_report.h"

namespace projectgate::webhook {
namespace {

// Whether a candidate passed, and all who object are candidates only because they sync at the same time.
bool is_denied_by_overlap(const Attribution& attribution, const Verdict& verdict) {
  const auto objects = [&](const Candidate& candidate) {
    return std::ranges::any_of(verdict.findings, [&](const Finding& finding) {
      return finding.mode == Mode::enforce && finding.project == candidate.project;
    });
  };
  const auto& candidates = attribution.candidates;
  return !verdict.allowed && !attribution.one_candidate_suffices &&
         std::ranges::any_of(candidates, [&](const Candidate& each) { return each.is_syncing && !objects(each); }) &&
         std::ranges::all_of(candidates, [&](const Candidate& each) { return each.is_syncing || !objects(each); });
}

Answer answer_for(const Attribution& attribution, const Verdict& verdict) {
  Answer answer = verdict_answer(verdict);
  if (is_denied_by_overlap(attribution, verdict)) {
    answer.message =
        shortened("another project was syncing; sync again. The write may be from either project, and one objects: " +
                      answer.message,
                  limits::denial);
  }
  return answer;
}

// Whether Argo CD may know of an Application or a project that the watch has yet to deliver.
bool may_be_behind(const Attribution& attribution, const Snapshot& snapshot) {
  const auto unknown = [&](const Candidate& candidate) {
    return snapshot.projects->find(candidate.project) == nullptr;
  };
  return attribution.provisional || std::ranges::any_of(attribution.candidates, unknown);
}

bool may_be_denied_by_cluster_objects(const Verdict& verdict) {
  return !verdict.allowed && std::ranges::any_of(verdict.trace, [](const EntryTrace& trace) {
    return trace.mode == Mode::enforce && trace.holds == is_blacklist(trace.list) &&
           std::ranges::any_of(trace.steps,
                               [](const auto& step) { return reads_cluster_objects(step.validation->rule); });
  });
}

// A busy cluster publishes many snapshots during one wait, and each must not cost more calls to the API server.
ObjectLookup remembering(const ObjectLookup& lookup) {
  if (!lookup) return {};
  return [&lookup, known = std::map<std::string, JsonView>()](const ObjectName& object) mutable {
    const auto [found, is_new] = known.try_emplace(
        fmt::format("{} {} {}/{}", object.api_version, object.kind, object.namespace_name, object.name));
    if (is_new) found->second = lookup(object);
    return found->second;
  };
}

}  // namespace

https::Response invalid_review(const Error& error, Metrics& metrics) {
  metrics.count_invalid();
  log_warning("invalid review", {{"error", error.message}});
  return https::text_response(400, error.message);
}

Attribution Gate::attribute_when_caught_up(const Request& request, SnapshotFeed::News& news) {
  PlanLookup plans;
  if (plans_ != nullptr && !is_harmless_update(request)) {
    plans = [&](const Application& application, bool fetch) { return plans_->find(application, fetch, news.snapshot); };
  }
  Attribution attribution = attribute(request, *news.snapshot, lookup_, plans);
  const auto longest_wait = [&]() -> std::chrono::milliseconds {
    if (attribution.awaits_plan) return limits::plan_wait;
    return may_be_behind(attribution, *news.snapshot) ? catch_up_ : std::chrono::milliseconds(0);
  };
  if (longest_wait().count() == 0 || is_harmless_update(request)) return attribution;

  const Quota::Share place(waiting_, 1);
  const ObjectLookup lookup = remembering(lookup_);
  const auto start = std::chrono::steady_clock::now();
  while (place && snapshots_.await(news, start + longest_wait())) {
    attribution = attribute(request, *news.snapshot, lookup, plans);
  }
  return attribution;
}

// A sync can delete an Ingress and create its successor before the watch has delivered the deletion.
Verdict Gate::decide_when_caught_up(const Request& request, const Attribution& attribution, const Snapshot& snapshot) {
  constexpr std::chrono::milliseconds watch_delay{250};
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict = decide(request, attribution, snapshot);
  const bool has_time = std::chrono::steady_clock::now() - start < limits::settled_write_time;
  if (catch_up_.count() == 0 || request.dry_run || !has_time || !may_be_denied_by_cluster_objects(verdict))
    return verdict;
  const Quota::Share place(waiting_, 1);
  if (!place) return verdict;
  std::this_thread::sleep_for(watch_delay);
  return decide(request, attribution, snapshot);
}

https::Response Gate::validate(std::string_view body) {
  const auto start = std::chrono::steady_clock::now();
  auto review = parse_review(body);
  if (!review) return invalid_review(review.error(), metrics_);
  SnapshotFeed::News news = snapshots_.news();
  const std::shared_ptr<const Snapshot>& snapshot = news.snapshot;
  if (!snapshot) return https::text_response(503, "projectgate has not loaded its policies yet");
  if (const auto probed = probes_.answer(review->request)) return {.body = format_answer(review->uid, *probed)};
  if (const auto refusal = refuse_unanswered_press(review->request, snapshot->options)) {
    return {.body = format_answer(review->uid, *refusal)};
  }

  const Attribution attribution = attribute_when_caught_up(review->request, news);
  if (const auto workload = scaled_workload(review->request); workload && lookup_ && !attribution.candidates.empty()) {
    review->request.scaled = lookup_(*workload);
  }
  const Verdict verdict = decide_when_caught_up(review->request, attribution, *snapshot);
  const Answer answer = answer_for(attribution, verdict);

  log_verdict(*review, attribution.candidates, verdict);
  if (bypass_watch_ != nullptr) bypass_watch_->reviewed(review->request, attribution);
  metrics_.count(review->request, attribution, verdict, *snapshot);
  metrics_.observe(std::chrono::steady_clock::now() - start);
  return {.body = format_answer(review->uid, answer)};
}

}  // namespace projectgate::webhook
