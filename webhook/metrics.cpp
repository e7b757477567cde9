#include "webhook/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "webhook/sync_report.h"

namespace projectgate::webhook {
namespace {

template <typename Builder>
auto& add_family(Builder builder, prometheus::Registry& registry, const std::string& name, const std::string& help) {
  return builder.Name("projectgate_" + name).Help(help).Register(registry);
}

// A tenant's Application may name any project, existing or not.
std::string_view project_label(std::string_view project, const Snapshot& snapshot) {
  return snapshot.projects->find(project) != nullptr ? project : "";
}

std::string_view result_label(const Verdict& verdict, std::string_view without_objection) {
  if (!verdict.allowed) return "denied";
  return std::ranges::count(verdict.findings, Mode::warn, &Finding::mode) > 0 ? "warned" : without_objection;
}

// Of several projects, the one that denied.
std::string_view deciding_project(const Verdict& verdict, std::string_view first) {
  for (const Finding& finding : verdict.findings) {
    if (finding.mode == Mode::enforce) return finding.project;
  }
  return verdict.allowed_for != nullptr ? verdict.allowed_for->project : first;
}

void add_gauge(prometheus::Registry& registry, const std::string& name, const std::string& help, auto value) {
  add_family(prometheus::BuildGauge(), registry, name, help).Add({}).Set(static_cast<double>(value));
}

void add_time(prometheus::Registry& registry, const std::string& name, const std::string& help,
              const std::optional<Timestamp>& time) {
  if (time) add_gauge(registry, name, help, std::chrono::system_clock::to_time_t(*time));
}

void add_policies(prometheus::Registry& registry, const ProjectIndex& index) {
  auto& family = add_family(prometheus::BuildGauge(), registry, "policies", "AppProjects and ProjectPolicies loaded.");
  const auto set = [&](const char* kind, std::size_t all, std::ptrdiff_t broken) {
    family.Add({{"kind", kind}, {"state", "ok"}}).Set(static_cast<double>(all) - static_cast<double>(broken));
    family.Add({{"kind", kind}, {"state", "broken"}}).Set(static_cast<double>(broken));
  };
  const auto& projects = index.projects();
  set("AppProject", projects.size(),
      std::ranges::count_if(projects, [](const auto& named) { return !named.second.project.problems.empty(); }));
  const auto& policies = index.policies();
  set("ProjectPolicy", policies.size(),
      std::ranges::count_if(policies, [](const Policy& policy) { return !policy.problems.empty(); }));
}

}  // namespace

// A family of counters, found by their labels' values: Family::Add() builds a map of strings at every call.
class Counters {
 public:
  Counters(prometheus::Registry& registry, const std::string& name, const std::string& help,
           std::vector<std::string> labels)
      : family_(add_family(prometheus::BuildCounter(), registry, name, help)), labels_(std::move(labels)) {}

  prometheus::Counter& at(std::initializer_list<std::string_view> values) {
    key_.clear();
    for (const std::string_view value : values) key_.append(value).push_back('\0');
    prometheus::Counter*& counter = known_[key_];
    if (counter == nullptr) {
      prometheus::Labels labels;
      for (std::size_t i = 0; i < labels_.size(); ++i) labels.emplace(labels_[i], values.begin()[i]);
      counter = &family_.Add(labels);
    }
    return *counter;
  }

 private:
  prometheus::Family<prometheus::Counter>& family_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, prometheus::Counter*> known_;
  std::string key_;
};

struct Metrics::State {
  void count_attribution(const Attribution& attribution) {
    switch (attribution.kind) {
      case Attribution::Kind::exempt:
        return attributions.at({"exempt", attribution.reason}).Increment();
      case Attribution::Kind::unattributed:
        return attributions.at({"unattributed", ""}).Increment();
      case Attribution::Kind::application:
      case Attribution::Kind::attributed:
        return attributions.at({"attributed", name_of(attribution.candidates.at(0).evidence)}).Increment();
    }
  }

  void count_passes(const EntryTrace& trace) {
    const auto favourable = is_blacklist(trace.list) ? RuleResult::Kind::no : RuleResult::Kind::yes;
    const std::string& project = trace.candidate->project;
    owner.assign(trace.policy != nullptr ? "ProjectPolicy/" : "AppProject/");
    owner.append(trace.policy != nullptr ? trace.policy->name : project);
    for (const EntryTrace::Step& step : trace.steps) {
      if (step.result.kind != favourable) continue;
      rule_results.at({project, owner, step.validation->label(), "pass", name_of(trace.mode)}).Increment();
    }
  }

  void count_rules(const Verdict& verdict, const Snapshot& snapshot) {
    for (const EntryTrace& trace : verdict.trace) count_passes(trace);
    for (const Finding& finding : verdict.findings) {
      const std::string_view known = project_label(finding.project, snapshot);
      const std::string_view policy = known.empty() ? std::string_view() : finding.policy;
      rule_results.at({known, policy, finding.rule, name_of(finding.outcome), name_of(finding.mode)}).Increment();
      if (finding.is_existing) existing_violations.at({known, policy, finding.rule}).Increment();
    }
    for (const UsedException& used : verdict.exceptions)
      exceptions.at({used.project, used.policy, used.rule}).Increment();
  }

  prometheus::Registry registry;
  prometheus::Histogram& duration =
      add_family(prometheus::BuildHistogram(), registry, "admission_duration_seconds",
                 "Time from a review's last byte to its answer.")
          .Add({}, prometheus::Histogram::BucketBoundaries{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                                           0.05, 0.1, 0.25, 0.5, 1, 2.5, 5});
  prometheus::Histogram& plan_duration =
      add_family(prometheus::BuildHistogram(), registry, "plan_duration_seconds",
                 "Time to fetch and judge a sync's plan.")
          .Add({}, prometheus::Histogram::BucketBoundaries{0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30});
  std::mutex mutex;  // for all below
  Counters requests{registry, "admission_requests_total", "Reviews answered.", {"project", "operation", "result"}};
  Counters attributions{registry, "attributions_total", "Whose writes they were.", {"result", "evidence"}};
  Counters rule_results{registry,
                        "rule_results_total",
                        "Validations passed, and findings.",
                        {"project", "policy", "rule", "outcome", "mode"}};
  Counters exceptions{
      registry, "exceptions_total", "Writes that an exception applied to.", {"project", "policy", "rule"}};
  Counters existing_violations{registry,
                               "existing_violations_total",
                               "Findings that the object had before the write.",
                               {"project", "policy", "rule"}};
  Counters applications{registry,
                        "application_reviews_total",
                        "Changes of Applications, and starts of syncs, reviewed.",
                        {"project", "result"}};
  Counters actions{registry, "actions_total", "Scripts run for Argo CD's button.", {"project", "result"}};
  Counters syncs{registry, "syncs_total", "Sync operations reviewed.", {"project", "result"}};
  Counters unplanned{registry, "unplanned_syncs_total", "Syncs for which no plan was to be had.", {"cause"}};
  Counters plan_fetches{registry, "plan_fetches_total", "Plans fetched to attribute a write.", {"result"}};
  std::string owner;
};

Metrics::Metrics() : state_(std::make_unique<State>()) {
  // An alert on an increase misses the first event of a series that starts at 1.
  state_->requests.at({"", "", "invalid"});
  state_->attributions.at({"unattributed", ""});
}

Metrics::~Metrics() = default;

void Metrics::count(const Request& request, const Attribution& attribution, const Verdict& verdict,
                    const Snapshot& snapshot) {
  const auto& candidates = attribution.candidates;
  const std::string_view first = candidates.empty() ? std::string_view() : candidates.front().project;
  const std::string_view project = project_label(deciding_project(verdict, first), snapshot);
  const std::string_view result =
      result_label(verdict, attribution.kind == Attribution::Kind::exempt ? "exempt" : "allowed");
  const std::lock_guard lock(state_->mutex);
  state_->requests.at({project, name_of(request.operation), result}).Increment();
  state_->count_attribution(attribution);
  state_->count_rules(verdict, snapshot);
}

void Metrics::count_application(std::string_view project, const Verdict& verdict, const Snapshot& snapshot) {
  const std::string_view deciding = project_label(deciding_project(verdict, project), snapshot);
  const std::lock_guard lock(state_->mutex);
  state_->applications.at({deciding, result_label(verdict, "allowed")}).Increment();
  state_->count_rules(verdict, snapshot);
}

void Metrics::count_action(std::string_view project, bool ran, const Snapshot& snapshot) {
  const std::lock_guard lock(state_->mutex);
  state_->actions.at({project_label(project, snapshot), ran ? "ran" : "failed"}).Increment();
}

void Metrics::count_invalid() {
  const std::lock_guard lock(state_->mutex);
  state_->requests.at({"", "", "invalid"}).Increment();
}

void Metrics::observe(std::chrono::duration<double> time) {
  state_->duration.Observe(time.count());
}

void Metrics::start_plan_series() {
  const std::lock_guard lock(state_->mutex);
  for (const std::string_view cause : plans::NoPlan::cause_names) state_->unplanned.at({cause});
  for (const std::string_view result : {"ok", "failed"}) state_->plan_fetches.at({result});
}

void Metrics::count_sync(const SyncDecision& decision, std::string_view project, const Snapshot& snapshot,
                         std::chrono::duration<double> time) {
  if (decision.outcome != SyncDecision::Outcome::skipped) state_->plan_duration.Observe(time.count());
  const std::lock_guard lock(state_->mutex);
  state_->syncs.at({project_label(project, snapshot), name_of(decision.outcome)}).Increment();
  if (decision.no_plan) state_->unplanned.at({decision.no_plan->cause_name()}).Increment();
}

void Metrics::count_plan_fetch(bool succeeded) {
  const std::lock_guard lock(state_->mutex);
  state_->plan_fetches.at({succeeded ? "ok" : "failed"}).Increment();
}

std::string Metrics::scrape(const Readings& readings) const {
  prometheus::Registry now;
  if (readings.snapshot) add_policies(now, *readings.snapshot->projects);
  add_family(prometheus::BuildCounter(), now, "worker_restarts_total", "jq workers that crashed or were killed.")
      .Add({})
      .Increment(static_cast<double>(readings.worker_restarts));
  add_time(now, "watch_last_sync_timestamp_seconds", "When the policies in use were last known to be current.",
           readings.last_sync);
  add_time(now, "certificate_expiry_timestamp_seconds", "When the serving certificate expires.",
           readings.certificate_expiry);
  if (readings.kept_plan_bytes) {
    add_gauge(now, "kept_plans_bytes", "Memory of the plans kept for attribution.", *readings.kept_plan_bytes);
  }
  if (readings.unreviewed_syncs) {
    add_gauge(now, "unreviewed_syncs", "Syncs that wrote here since any replica last reviewed a sync's write.",
              *readings.unreviewed_syncs);
  }
  add_gauge(now, "ready", "1 while /readyz answers 200.", readings.is_ready ? 1 : 0);
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(state_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace projectgate::webhook
