#include "policy/plan/judge_plan.h"

#include <algorithm>
#include <optional>
#include <set>

#include "policy/attribution/identity.h"
#include "policy/decide.h"
#include "policy/plan/plan_overlay.h"
#include "policy/plan/sync_step.h"

namespace projectgate {
namespace {

// The snapshot that a projectgate on the destination would have.
Snapshot at_destination(Snapshot snapshot, const Plan& plan, const Application& application) {
  if (!is_local(*plan.operation, snapshot.options)) {
    snapshot.options.cluster = application.cluster;
    snapshot.options.own_namespace.clear();
    snapshot.options.is_spoke = true;
    snapshot.inventory = nullptr;
  }
  snapshot.applications.put(application);
  return snapshot;
}

// Nothing for an object without findings, which ranks below every mode.
std::optional<int> severity_of(const JudgedObject& object) {
  static_assert(Mode::enforce < Mode::warn && Mode::warn < Mode::audit);
  if (object.findings.empty()) return std::nullopt;
  return -static_cast<int>(std::ranges::min(object.findings, {}, &Finding::mode).mode);
}

// A plan, with what its rules see around each object.
struct PlanUnderReview : PlanContext {
  JsonView manifest;
  bool is_remote;
  SyncedCluster synced = synced_cluster(*this);

  JudgedObject judge_write(PlannedWrite& write) const {
    const Cluster& cluster = snapshot.options.cluster;
    write.unknowns.cluster_objects = is_remote;
    write.unknowns.namespace_object = synced.unknown_namespaces.contains(write.request.namespace_name);
    if (is_remote) write.unknowns.cluster_half = cluster.name.empty() ? "name" : cluster.server.empty() ? "server" : "";
    write.request.unknowns = &write.unknowns;
    write.request.actor = complete_actor({}, Role::controller, snapshot.options.argocd_namespace);
    Attribution attribution = attribute_planned(write.request, application, snapshot);
    for (Candidate& candidate : attribution.candidates) {
      candidate.overlay = synced.overlay;
      candidate.application = manifest;
    }
    return judge(write.request, attribution, &snapshot);
  }
};

JudgedObject judge_writes(PlannedWrites writes, const PlanUnderReview& context) {
  JudgedObject all;
  for (PlannedWrite& write : writes) add_verdict(all, context.judge_write(write));
  return all;
}

// A plan must not refuse what the single writes may pass, so the mildest verdict stands.
JudgedObject judge_object(const PlannedObject& object, const PlanUnderReview& context) {
  std::optional<JudgedObject> mildest;
  for (PlannedWrites& writes : possible_writes(context, object)) {
    JudgedObject judged = judge_writes(std::move(writes), context);
    if (!mildest || severity_of(judged) < severity_of(*mildest)) mildest = std::move(judged);
    if (mildest->findings.empty()) break;
  }
  JudgedObject judged = std::move(mildest).value_or(JudgedObject());
  // The full name is made up, and would differ from one review to the next.
  if (object.is_generated && !judged.kind.empty()) {
    judged.name = object.name;
    judged.title = describe(ObjectKey{judged.group, judged.kind, judged.namespace_name, judged.name});
  }
  return judged;
}

}  // namespace

void add_verdict(JudgedObject& all, JudgedObject one) {
  one.allowed = one.allowed && all.allowed;
  std::erase_if(one.findings, [&](const Finding& finding) {
    return std::ranges::any_of(all.findings, [&](const Finding& known) {
      return known.mode == finding.mode && describe(known) == describe(finding);
    });
  });
  one.findings.insert(one.findings.begin(), all.findings.begin(), all.findings.end());
  for (UsedException& used : all.exceptions) {
    const auto is_same = [&](const UsedException& each) { return describe(each) == describe(used); };
    if (std::ranges::none_of(one.exceptions, is_same)) one.exceptions.push_back(std::move(used));
  }
  all = std::move(one);
}

PlanVerdict judge_plan(const Plan& plan, const LiveObjects& live, const Application& application,
                       const Snapshot& snapshot, const std::stop_token& stop, const JsonView& manifest) {
  const Snapshot destination = at_destination(snapshot, plan, application);
  const PlanUnderReview context{
      {plan, live, application, destination}, manifest, !is_local(*plan.operation, snapshot.options)};
  PlanVerdict verdict;
  std::set<std::string> seen;
  const auto has_time = [&] { return verdict.is_complete = !stop.stop_requested(); };
  const auto add = [&](JudgedObject object) {
    if (!object.kind.empty()) ++verdict.objects;
    verdict.allowed = verdict.allowed && object.allowed;
    for (const UsedException& used : object.exceptions) {
      if (seen.insert(describe(used)).second) verdict.exceptions.push_back(used);
    }
    if (!object.findings.empty()) verdict.findings.push_back(std::move(object));
  };

  for (const PlannedObject& object : plan.objects) {
    if (!has_time()) return verdict;
    add(judge_object(object, context));
  }
  if (!plan.operation->prune) return verdict;
  live.for_each([&](const JsonView& object) {
    if (!has_time()) return false;
    if (prunes(plan, object, destination) && object["metadata"]["deletionTimestamp"].is_null()) {
      JudgedObject judged = judge_writes({planned_deletion(object)}, context);
      judged.title += " (to be pruned)";
      add(std::move(judged));
    }
    return true;
  });
  return verdict;
}

}  // namespace projectgate
