#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/ranges.h"
#include "doctor/checks.h"

namespace projectgate::doctor {
namespace {

constexpr std::string_view charts_conditions[] = {"by-argocd",   "not-in-own-namespace", "not-access-review",
                                                  "not-event",   "not-bookkeeping",      "not-shard-map",
                                                  "not-settings"};

bool covers_every_write(const JsonView& rule) {
  return rule_lists(rule, "operations", "CREATE") && rule_lists(rule, "operations", "UPDATE") &&
         rule_lists(rule, "operations", "DELETE") && rule_lists(rule, "apiGroups", "*") &&
         rule_lists(rule, "apiVersions", "*") && rule["scope"].text() == "*" &&
         std::ranges::count(rule["resources"].items(), "*/*", &JsonView::text) > 0;
}

void check_modes(const InstalledGate& gate, Report& report) {
  if (gate.options.warn_only) {
    return report.warn("webhook", "warn mode admits every write", helm_setting("warnOnly", false));
  }
  if (gate.webhook["failurePolicy"].text() != "Fail") {
    report.warn("webhook", "writes pass unchecked while projectgate is down",
                helm_setting("webhook.failurePolicy", "Fail"));
  }
  if (gate.options.unattributed != Unattributed::deny) {
    report.warn("webhook", "a write that no Application accounts for is admitted",
                helm_setting("unattributed", "deny"));
  }
}

}  // namespace

// A probe is one write in one namespace, so what leaves out other writes has to be read from the configuration.
void check_registration(const InstalledGate& gate, Report& report) {
  const auto faults = report.count(Status::fault);
  const std::string object =
      fmt::format("ValidatingWebhookConfiguration {}", gate.configuration["metadata"]["name"].text());
  if (!selects_everything(gate.webhook["namespaceSelector"])) {
    report.fault("webhook",
                 fmt::format("{} has a namespaceSelector, so writes in some namespaces are not gated: {}", object,
                             gate.webhook["namespaceSelector"].to_text()),
                 "remove it; on AKS, which adds it, first " +
                     helm_setting("webhook.configurationAnnotations", {{"admissions.enforcer/disabled", "true"}}));
  }
  if (!selects_everything(gate.webhook["objectSelector"])) {
    report.fault("webhook", object + " has an objectSelector, so a label takes an object past the gate", "remove it");
  }
  if (std::ranges::none_of(gate.webhook["rules"].items(), covers_every_write)) {
    report.fault("webhook", object + " has rules that leave out some writes",
                 "restore the chart's with `helm upgrade`");
  }
  for (const JsonView& condition : gate.webhook["matchConditions"].items()) {
    if (contains(charts_conditions, condition["name"].text())) continue;
    report.fault("webhook",
                 fmt::format("{} has the match condition {}, which may leave out writes", object,
                             json_quoted(condition["name"].text())),
                 "remove it");
  }
  if (report.count(Status::fault) == faults) report.ok("webhook", object + " covers every kind and namespace");
  check_modes(gate, report);
}

}  // namespace projectgate::doctor
