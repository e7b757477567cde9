#include "doctor/doctor.h"

#include <nlohmann/json.hpp>

#include "doctor/checks.h"
#include "live/cluster_snapshot.h"

namespace projectgate::doctor {
namespace {

template <typename T>
bool was_checked(const Result<T>& outcome, std::string_view topic, Report& report) {
  if (!outcome) {
    report.fault(topic, "not checked: " + describe(outcome.error()),
                 "mend that, and run doctor again as an administrator of the cluster");
  }
  return outcome.has_value();
}

Result<void> check_argocd_namespace(const kube::Client& client, const InstalledGate& gate,
                                    const InstalledArgoCd& argocd, Report& report) {
  GateOptions options = gate.options;
  options.argocd_namespace = argocd.namespace_name;
  const auto documents = TRY(live::fetch_policy_documents(client, argocd.namespace_name));
  const Snapshot snapshot = TRY(make_snapshot(documents, std::move(options), std::make_shared<RuleEngine>()));
  const Json argocd_cm = TRY(client.find({kube::resources::config_maps, argocd.namespace_name, "argocd-cm"}));

  if (text_at(argocd_cm, {"data", "application.sync.impersonation.enabled"}) == "true") {
    check_impersonated_accounts(client, gate, snapshot, report);
  }
  check_tracking(gate, argocd, argocd_cm, snapshot.settings, report);
  check_application_rules(gate, snapshot, report);
  return check_policies(client, snapshot, report);
}

}  // namespace

Report examine(const kube::Client& client, const Options& options) {
  Report report;
  const auto found = find_gate(client, options.namespace_name);
  if (!was_checked(found, "webhook", report)) return report;
  const std::optional<InstalledGate>& gate = *found;
  if (!gate) {
    report.fault("webhook",
                 fmt::format("no ValidatingWebhookConfiguration sends writes to a Service of projectgate's{}",
                             options.namespace_name.empty() ? "" : " in " + options.namespace_name),
                 "install the chart; if its configuration was deleted, `helm upgrade` brings it back");
    return report;
  }
  check_registration(*gate, report);
  was_checked(check_certificate(client, *gate, report), "certificate", report);

  const auto argocd = check_argocd(client, *gate, options, report);
  if (!was_checked(argocd, "argocd", report)) return report;
  const std::optional<GatedUser> gated = check_accounts(client, *gate, *argocd, report);
  if (gate->is_on_managed_cluster) {
    report.warn("policies", "not checked: the policies and the tracking settings are on the hub",
                "run doctor there too");
  } else {
    was_checked(check_argocd_namespace(client, *gate, *argocd, report), "policies", report);
  }
  check_plans(client, *gate, gated, report);
  return report;
}

}  // namespace projectgate::doctor
