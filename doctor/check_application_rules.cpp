#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "doctor/checks.h"

namespace projectgate::doctor {
namespace {

constexpr std::string_view changes_application = "changes-or-syncs-application";
// With `Fail`, these two share the writes between two webhooks.
constexpr std::string_view may_fail_open = "may-fail-open";
constexpr std::string_view must_fail_closed = "must-fail-closed";

bool covers_applications(const JsonView& rule) {
  return rule_lists(rule, "apiGroups", "argoproj.io") && rule_lists(rule, "apiVersions", "v1alpha1") &&
         rule_lists(rule, "resources", "applications") && rule_lists(rule, "operations", "CREATE") &&
         rule_lists(rule, "operations", "UPDATE") && rule["scope"].text() != "Cluster";
}

// Why the webhook misses some of its writes, or "".
std::string gap_in(const JsonView& webhook) {
  for (const char* selector : {"namespaceSelector", "objectSelector"}) {
    if (!selects_everything(webhook[selector])) return fmt::format("its {} leaves out some Applications", selector);
  }
  for (const JsonView& condition : webhook["matchConditions"].items()) {
    const std::string_view name = condition["name"].text();
    if (name == changes_application || name == may_fail_open || name == must_fail_closed) continue;
    return fmt::format("its match condition {} may leave out writes", json_quoted(name));
  }
  return "";
}

bool has_condition(const JsonView& webhook, std::string_view name) {
  return std::ranges::any_of(webhook["matchConditions"].items(),
                             [&](const JsonView& each) { return each["name"].text() == name; });
}

std::set<std::string> policies_with_application_rules(const ProjectIndex& index) {
  std::set<std::string> names;
  for (const auto& [name, governed] : index.projects()) {
    for (const Policy* policy : governed.policies) {
      if (policy->lists[ListKind::applications]) names.insert("ProjectPolicy/" + policy->name);
    }
  }
  return names;
}

}  // namespace

void check_application_rules(const InstalledGate& gate, const Snapshot& snapshot, Report& report) {
  const std::set<std::string> policies = policies_with_application_rules(*snapshot.projects);
  if (policies.empty()) return;
  const std::string rules = "the `applications` rules of " + shortened(join(policies, ", "), 300);
  const auto fault = [&](const std::string& cause) {
    report.fault("policies", fmt::format("{} are not enforced on every write: {}", rules, cause),
                 "restore the chart's webhook configuration with `helm upgrade`");
  };

  bool gets_repairs = false;
  bool gets_others = false;
  bool fails_closed = false;
  for (const JsonView& webhook : gate.configuration["webhooks"].items()) {
    if (webhook["clientConfig"]["service"]["path"].text() != "/validate-policy" ||
        std::ranges::none_of(webhook["rules"].items(), covers_applications)) {
      continue;
    }
    if (const std::string gap = gap_in(webhook); !gap.empty()) {
      return fault(fmt::format("{} gets them, but {}", webhook["name"].text(), gap));
    }
    const bool takes_others = !has_condition(webhook, may_fail_open);
    gets_repairs = gets_repairs || !has_condition(webhook, must_fail_closed);
    gets_others = gets_others || takes_others;
    fails_closed = fails_closed || (takes_others && webhook["failurePolicy"].text() == "Fail");
  }
  if (!gets_repairs || !gets_others)
    return fault("the webhooks do not send projectgate every change of an Application");
  if (fails_closed) return report.ok("policies", rules + " hold while projectgate is down too");
  if (gate.options.warn_only) return;
  report.warn("policies",
              rules + " are skipped while projectgate is down, so an Application can then leave its project",
              helm_setting("webhook.applicationFailurePolicy", "Fail"));
}

}  // namespace projectgate::doctor
