#include "audit/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace projectgate::audit {
namespace {

prometheus::MetricFamily gauge_by_rule(std::string name, std::string help,
                                       const std::map<Summary::RuleName, std::size_t>& counts) {
  prometheus::MetricFamily family{std::move(name), std::move(help), prometheus::MetricType::Gauge};
  for (const auto& [key, count] : counts) {
    const auto& [project, policy, rule] = key;
    prometheus::ClientMetric& series = family.metric.emplace_back();
    series.label = {{"policy", policy}, {"project", project}, {"rule", rule}};
    series.gauge.value = static_cast<double>(count);
  }
  return family;
}

}  // namespace

void Metrics::record(const Summary& summary, const ProjectIndex& projects) {
  const std::lock_guard lock(mutex_);
  existing_ = summary.existing_by_rule;
  exceptions_ = summary.exceptions_by_rule;
  violations_.clear();
  for (const auto& [key, count] : summary.findings_by_rule) {
    const auto& [project, policy, rule, mode] = key;
    // A tenant's Application may name any project, existing or not.
    const bool exists = projects.find(project) != nullptr;
    violations_[{exists ? project : "", exists ? policy : "", rule, mode}] += count;
  }
}

void Metrics::record_success(Timestamp time) {
  const std::lock_guard lock(mutex_);
  last_success_ = time;
}

void Metrics::forget_violations() {
  const std::lock_guard lock(mutex_);
  violations_.clear();
  existing_.clear();
  exceptions_.clear();
}

std::string Metrics::text() const {
  prometheus::MetricFamily violations{"projectgate_audit_violations",
                                      "Findings of the last audit, among the objects that Applications manage",
                                      prometheus::MetricType::Gauge};
  prometheus::MetricFamily last_success{"projectgate_audit_last_success_timestamp_seconds",
                                        "When this replica last completed an audit; 0 if it has not",
                                        prometheus::MetricType::Gauge};
  const std::lock_guard lock(mutex_);
  for (const auto& [key, count] : violations_) {
    const auto& [project, policy, rule, mode] = key;
    prometheus::ClientMetric& series = violations.metric.emplace_back();
    series.label = {{"mode", std::string(name_of(mode))}, {"policy", policy}, {"project", project}, {"rule", rule}};
    series.gauge.value = static_cast<double>(count);
  }
  last_success.metric.emplace_back().gauge.value =
      static_cast<double>(std::chrono::system_clock::to_time_t(last_success_));
  return prometheus::TextSerializer().Serialize(
      {violations,
       gauge_by_rule("projectgate_audit_existing_violations",
                     "Findings of the last audit that existingViolations: allow excuses", existing_),
       gauge_by_rule("projectgate_audit_exceptions", "Objects of the last audit for which an exception was used",
                     exceptions_),
       last_success});
}

}  // namespace projectgate::audit
