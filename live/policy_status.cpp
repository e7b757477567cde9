#include "live/policy_status.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "kube/failure_log.h"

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

  // The reason and the message of the condition Ready.
  std::pair<std::string, std::string> readiness() const {
    if (!policy.problems.empty()) return {"Invalid", join(policy.problems, "; ", &Problem::message)};
    if (!missing_objects.empty()) return {"LookupFailed", join(missing_objects, "; ")};
    return {"Compiled", projects.empty() ? "The rules compile, but cover no AppProject." : "The rules compile."};
  }
};

Json status_of(const PolicyState& state, const Json& object) {
  const Json& generation = value_at(object, {"metadata", "generation"});
  const std::vector<std::string>& projects = state.projects;
  const auto [reason, message] = state.readiness();
  Json condition = {{"type", "Ready"},
                    {"status", reason == "Compiled" ? "True" : "False"},
                    {"reason", reason},
                    {"message", shortened(message, longest_condition_message)},
                    {"observedGeneration", generation},
                    {"lastTransitionTime", format_timestamp(std::chrono::system_clock::now())}};
  for (const Json& old : items_at(object, {"status", "conditions"})) {
    if (text_at(old, {"type"}) == "Ready" && value_at(old, {"status"}) == condition["status"]) {
      condition["lastTransitionTime"] = text_at(old, {"lastTransitionTime"});
    }
  }
  return {{"observedGeneration", generation},
          {"projects", projects},
          {"projectCount", projects.size()},
          {"conditions", Json::array({condition})}};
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

kube::ApiResult<void> write_statuses(const kube::Client& client, const ProjectIndex& index,
                                     const std::vector<Document>& objects, const SourceProblems& problems) {
  std::map<const Policy*, std::vector<std::string>> covered;
  for (const auto& [name, governed] : index.projects()) {
    for (const Policy* policy : governed.policies) covered[policy].push_back(name);
  }
  std::map<std::string, const Json*> by_name;
  for (const Document& object : objects) by_name[name_in(object.value())] = &object.value();

  kube::ApiResult<void> outcome;
  for (const Policy& policy : index.policies()) {
    const auto object = by_name.find(policy.name);
    if (object == by_name.end()) continue;
    auto written =
        write_status(client, {policy, covered[&policy], missing_objects(policy, index, problems)}, *object->second);
    if (!written && written.error().status == 0) return written;  // the server is away
    if (outcome) outcome = std::move(written);
  }
  return outcome;
}

}  // namespace

PolicyStatusWriter::PolicyStatusWriter(const kube::Client& client, std::function<bool()> is_leader)
    : is_leader_(std::move(is_leader)),
      thread_([this, client](const std::stop_token& stop) { run(client.until(stop), stop); }) {}

void PolicyStatusWriter::report(std::shared_ptr<const ProjectIndex> index, std::vector<Document> policies,
                                SourceProblems source_problems) {
  const std::lock_guard lock(mutex_);
  latest_ = std::make_shared<const Report>(Report{std::move(index), std::move(policies), std::move(source_problems)});
  wakeup_.call();
}

void PolicyStatusWriter::run(const kube::Client& client, const std::stop_token& stop) {
  kube::FailureLog failures("write the status of ProjectPolicies");
  Backoff backoff;
  while (wakeup_.wait(status_poll, stop)) {
    std::unique_lock lock(mutex_);
    if (!latest_ || !is_leader_()) continue;
    auto report = std::exchange(latest_, nullptr);
    lock.unlock();
    const auto written = write_statuses(client, *report->index, report->policies, report->source_problems);
    if (written) {
      failures.succeeded();
      backoff.reset();
    } else if (backoff.pause(stop)) {
      failures.failed(written.error());
      lock.lock();
      if (!latest_) latest_ = std::move(report);
    }
  }
}

}  // namespace projectgate::live
