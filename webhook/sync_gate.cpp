#include "webhook/sync_gate.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "policy/applications/application_write.h"
#include "policy/applications/round_trip.h"
#include "webhook/gate.h"

namespace projectgate::webhook {
namespace {

using SyncOutcome = SyncDecision::Outcome;

// argocd-server would render the old spec, which could then refuse its own repair for ever.
bool changes_spec(const Request& request) {
  return request.operation == Operation::create ||
         without_empty_values(request.old_object["spec"]) != without_empty_values(request.object["spec"]);
}

// The API server says in the query how long it waits, in whole seconds. The answer must be there before that.
std::chrono::milliseconds time_to_plan(const https::Request& http) {
  constexpr std::chrono::seconds usual_timeout{10};
  constexpr std::chrono::seconds margin{2};
  const std::string given = http.parameter("timeout");
  const auto seconds = parse_number<int>(std::string_view(given).substr(0, given.find('s')));
  const std::chrono::milliseconds timeout = seconds > 0 ? std::chrono::seconds(*seconds) : usual_timeout;
  return std::min<std::chrono::milliseconds>(std::max(timeout - margin, timeout / 2), limits::plan_time);
}

// Without a plan these must still sync, or nothing could repair what the plans depend on.
bool deploys_the_platform(const Application& application, const GateOptions& options) {
  const std::string& place = application.destination_namespace;
  return !place.empty() && (place == options.own_namespace || place == options.argocd_namespace);
}

bool has_warning(const JudgedObject& object) {
  return std::ranges::count(object.findings, Mode::warn, &Finding::mode) > 0;
}

}  // namespace

SyncGate::SyncGate(SnapshotFeed& snapshots, Metrics& metrics, const SyncGateOptions& options)
    : snapshots_(snapshots),
      metrics_(metrics),
      catch_up_(options.catch_up),
      planner_(options.argocd, options.cluster),
      kept_(planner_, [this](const SyncOperation& operation, const plans::NoPlan* failure) {
        metrics_.count_plan_fetch(failure == nullptr);
        snapshots_.announce();
        if (failure == nullptr) return;
        log_warning("no plan for attribution", {{"namespace", operation.namespace_name},
                                                {"name", operation.name},
                                                {"cause", failure->cause_name()},
                                                {"error", failure->message}});
      }) {
  metrics_.start_plan_series();
  if (options.cluster) events_.emplace(*options.cluster);
}

// A project can be made just before its first sync.
std::shared_ptr<const Snapshot> SyncGate::snapshot_with(const std::string& project) const {
  const auto deadline = std::chrono::steady_clock::now() + catch_up_;
  SnapshotFeed::News news = snapshots_.news();
  while (news.snapshot && news.snapshot->projects->find(project) == nullptr && snapshots_.await(news, deadline)) {
  }
  return news.snapshot;
}

plans::PlanResult<PlanVerdict> SyncGate::plan_and_judge(const Request& request, const Application& application,
                                                        const Snapshot& snapshot, std::chrono::milliseconds time) {
  const Deadline deadline(time);
  const Quota::Share place(in_progress_, 1);
  const FairShares::Turn turn(turns_, application.project, place ? time / 2 : std::chrono::milliseconds(0));
  if (!turn) return plans::no_plan(plans::NoPlan::Cause::busy, "too many syncs are being judged at once");

  const auto plan = TRY(planner_.plan(application.sync.value(), snapshot, deadline.token()));
  const LiveObjects live = TRY(planner_.live_objects(*plan, snapshot, deadline.token()));
  PlanVerdict verdict = judge_plan(*plan, live, application, snapshot, deadline.token(), request.object);
  if (verdict.allowed && !verdict.is_complete) return plans::out_of_time();
  const bool writes_here =
      !request.dry_run && !plan->operation->dry_run && is_local(*plan->operation, snapshot.options);
  if (verdict.allowed && writes_here) kept_.keep(plan);
  return verdict;
}

SyncDecision SyncGate::decide_sync(const Request& request, const Application& application, const Snapshot& snapshot,
                                   std::chrono::milliseconds time) {
  if (!is_in_source_namespace(application, snapshot)) {
    return {.outcome = SyncOutcome::skipped, .why_skipped = "other-argocd"};
  }
  if (changes_spec(request)) return {.outcome = SyncOutcome::skipped, .why_skipped = "spec-changed"};

  auto verdict = plan_and_judge(request, application, snapshot, time);
  if (!verdict) {
    const GateOptions& options = snapshot.options;
    return {.outcome = SyncOutcome::unplanned,
            .allowed = !options.denies_unplanned || options.warn_only || deploys_the_platform(application, options),
            .no_plan = std::move(verdict.error())};
  }
  const SyncOutcome passed =
      std::ranges::any_of(verdict->findings, has_warning) ? SyncOutcome::warned : SyncOutcome::allowed;
  return {.outcome = verdict->allowed ? passed : SyncOutcome::refused,
          .allowed = verdict->allowed,
          .verdict = std::move(*verdict)};
}

https::Response SyncGate::validate(const https::Request& http) {
  const auto start = std::chrono::steady_clock::now();
  const auto review = parse_review(http.body());
  if (!review) return invalid_review(review.error(), metrics_);
  const Request& request = review->request;
  const bool is_going = !request.old_object["metadata"]["deletionTimestamp"].is_null();
  if (is_going || !starts_sync(request)) return {.body = format_answer(review->uid, {})};

  const Application application = read_starting_application(request.object);
  const auto snapshot = snapshot_with(application.project);
  if (!snapshot) return https::text_response(503, "projectgate has not loaded its policies yet");
  const auto waited = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  const SyncDecision decision = decide_sync(request, application, *snapshot, time_to_plan(http) - waited);

  const SyncOperation& operation = *application.sync.value().operation;
  log_sync(decision, *review, operation, app_name(application, snapshot->options.argocd_namespace));
  metrics_.count_sync(decision, application.project, *snapshot, std::chrono::steady_clock::now() - start);
  if (events_ && !request.dry_run) events_->add(sync_events(decision, request, operation));
  return {.body = format_answer(review->uid, sync_answer(decision))};
}

}  // namespace projectgate::webhook
