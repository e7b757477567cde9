#include "live/policy_status.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "kube/failure_log.h"
#include "policy/model/policy_notices.h"

namespace projectgate::live {
namespace {

// How soon a new leader, or a failed write, is acted on.
constexpr std::chrono::seconds status_poll{1};
constexpr std::size_t longest_condition_message = 4096;

// What the policy's rules read of the cluster, and cannot get.
std::vector<std::string> missing_objects(const Policy& policy, const ProjectIndex& index,
                                         const SourceProblems& problems) {
  std::vector<std::string> missing;
  const auto add = [&](const std::string& what, const SharedSource& source) {
    if (source && problems.contains(source->id))
      missing.push_back(fmt::format("{}: {}", what, problems.at(source->id)));
  };
  for (const Lookup& lookup : policy.lookups) add("the lookup " + lookup.name, lookup.source);
  bool reads_namespace = false;
  policy.lists.for_each_validation([&](const Entry&, const Validation& validation) {
    reads_namespace = reads_namespace || reads(validation.rule, RuleVariable::namespace_object);
  });
  if (reads_namespace) add("$namespaceObject", index.context_sources().namespaces);
  return missing;
}

// What is known of one policy.
struct PolicyState {
  const Policy& policy;
  const std::vector<std::string>& projects;
  std::vector<std::string> missing_objects;
  std::vector<Notice> notices;

  // The reason and the message of the condition Ready.
  std::pair<std::string, std::string> readiness() const {
    if (!policy.problems.empty()) return {"Invalid", join(policy.problems, "; ", &Problem::message)};
    if (!missing_objects.empty()) return {"LookupFailed", join(missing_objects, "; ")};
    return {"Compiled", projects.empty() ? "The rules compile, but cover no AppProject." : "The rules compile."};
  }
};

struct StatusCondition {
  std::string type;
  bool holds = true;
  std::string reason;
  std::string message;
};

std::string reason_for(Notice::Kind kind) {
  constexpr std::array reasons = {"NoneLeft", "NoProjectMatches", "ExpiresSoon", "Expired"};
  return reasons.at(static_cast<std::size_t>(kind));
}

// Ready, and then the others only while they hold.
std::vector<StatusCondition> conditions_of(const PolicyState& state) {
  const auto [reason, message] = state.readiness();
  std::vector<StatusCondition> conditions = {{"Ready", reason == "Compiled", reason, message}};
  for (const Notice& notice : state.notices) {
    const char* const type = notice.kind == Notice::Kind::no_projects ? "NoProjects" : "ExceptionWarning";
    if (conditions.back().type == type) {
      conditions.back().message += ". " + notice.message;
    } else {
      conditions.push_back({.type = type, .reason = reason_for(notice.kind), .message = notice.message});
    }
  }
  return conditions;
}

Json status_of(const PolicyState& state, const Json& object) {
  const Json& generation = value_at(object, {"metadata", "generation"});
  Json conditions = Json::array();
  for (const StatusCondition& each : conditions_of(state)) {
    Json condition = {{"type", each.type},
                      {"status", each.holds ? "True" : "False"},
                      {"reason", each.reason},
                      {"message", shortened(each.message, longest_condition_message)},
                      {"observedGeneration", generation},
                      {"lastTransitionTime", format_timestamp(std::chrono::system_clock::now())}};
    for (const Json& old : items_at(object, {"status", "conditions"})) {
      if (text_at(old, {"type"}) == each.type && value_at(old, {"status"}) == condition["status"]) {
        condition["lastTransitionTime"] = text_at(old, {"lastTransitionTime"});
      }
    }
    conditions.push_back(std::move(condition));
  }
  return {{"observedGeneration", generation},
          {"projects", state.projects},
          {"projectCount", state.projects.size()},
          {"conditions", std::move(conditions)}};
}

kube::ApiResult<void> write_status(const kube::Client& client, const PolicyState& state, const Json& object) {
  const Policy& policy = state.policy;
  const Json status = status_of(state, object);
  if (status == value_at(object, {"status"})) return {};
  const auto written = client.patch(
      {kube::resources::project_policies, policy.namespace_name, policy.name, "status"}, kube::PatchType::merge,
      {{"metadata", {{"resourceVersion", text_at(object, {"metadata", "resourceVersion"})}}}, {"status", status}});
  // If it has changed or gone meanwhile, the watch brings another report.
  if (!written && written.error().status != 409 && written.error().status != 404) TRY(written);
  return {};
}

// Returns when the date alone will next change one of them.
kube::ApiResult<Timestamp> write_statuses(const kube::Client& client, const std::set<std::string>& names,
                                          const ProjectIndex& index, const DocumentsByName& objects,
                                          const SourceProblems& problems, Timestamp now) {
  kube::ApiResult<void> outcome;
  Timestamp next_change = Timestamp::max();
  for (const std::string& name : names) {
    const Policy* policy = index.find_policy(name);
    const auto* object = objects.find(name);
    if (policy == nullptr || object == nullptr) continue;
    const std::vector<std::string> projects = index.covered_by(*policy);
    const PolicyState state{*policy, projects, missing_objects(*policy, index, problems),
                            notices_of(*policy, projects, now)};
    auto written = write_status(client, state, (*object)->value());
    if (!written && written.error().status == 0) TRY(written);  // the server is away
    if (outcome) outcome = std::move(written);
    next_change = std::min(next_change, next_change_of_notices(*policy, now).value_or(next_change));
  }
  TRY(outcome);
  return next_change;
}

}  // namespace

PolicyStatusWriter::PolicyStatusWriter(const kube::Client& client, std::function<bool()> is_leader)
    : is_leader_(std::move(is_leader)),
      thread_([this, client](const std::stop_token& stop) { run(client.until(stop), stop); }) {}

void PolicyStatusWriter::report(std::shared_ptr<const ProjectIndex> index, DocumentsByName policies,
                                SourceProblems source_problems) {
  const std::lock_guard lock(mutex_);
  latest_ = std::make_shared<const Report>(Report{std::move(index), std::move(policies), std::move(source_problems)});
  wakeup_.call();
}

// Those whose status may be out of date, given that all were right for the report `written`. It may be null.
std::set<std::string> PolicyStatusWriter::policies_to_check(const Report& report, const Report* written) {
  const bool is_known = written != nullptr && written->source_problems == report.source_problems;
  std::set<std::string> names;
  if (is_known) names = report.index->policies_changed_since(*written->index);
  report.policies.for_each_change_since(is_known ? written->policies : DocumentsByName(),
                                        [&](const std::string& name, auto, auto) { names.insert(name); });
  return names;
}

void PolicyStatusWriter::run(const kube::Client& client, const std::stop_token& stop) {
  kube::FailureLog failures("write the status of ProjectPolicies");
  Backoff backoff;
  std::shared_ptr<const Report> written;
  Timestamp due = Timestamp::max();
  while (wakeup_.wait(status_poll, stop)) {
    const Timestamp now = std::chrono::system_clock::now();
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Report> report = latest_;
    lock.unlock();
    const bool leads = is_leader_();
    if (now >= due || !leads) {
      written.reset();
      due = Timestamp::max();
    }
    if (report == written || !leads) continue;
    const auto next_change = write_statuses(client, policies_to_check(*report, written.get()), *report->index,
                                            report->policies, report->source_problems, now);
    if (next_change) {
      failures.succeeded();
      backoff.reset();
      written = report;
      due = std::min(due, *next_change);
    } else {
      written.reset();  // some may have been written
      if (backoff.pause(stop)) failures.failed(next_change.error());
    }
  }
}

}  // namespace projectgate::live
