#pragma once

#include <optional>
#include <string>

#include "doctor/doctor.h"
#include "doctor/installed_argocd.h"
#include "doctor/installed_gate.h"
#include "policy/snapshot.h"

// One check for each file. An error means that the check could not read what it needs.
namespace projectgate::doctor {

// A user whose probes the gate answers.
struct GatedUser {
  std::string name;
  std::string namespace_name;
};

void check_registration(const InstalledGate& gate, Report& report);
Result<void> check_certificate(const kube::Client& client, const InstalledGate& gate, Report& report);

// The Argo CD that the gate is for, with the users that it writes as. On a managed cluster it has no namespace.
Result<InstalledArgoCd> check_argocd(const kube::Client& client, const InstalledGate& gate, const Options& options,
                                     Report& report);
std::optional<GatedUser> check_accounts(const kube::Client& client, const InstalledGate& gate,
                                        const InstalledArgoCd& argocd, Report& report);
void check_impersonated_accounts(const kube::Client& client, const InstalledGate& gate, const Snapshot& snapshot,
                                 Report& report);
void check_plans(const kube::Client& client, const InstalledGate& gate, const std::optional<GatedUser>& user,
                 Report& report);

void check_tracking(const InstalledGate& gate, const InstalledArgoCd& argocd, const Json& argocd_cm,
                    const Settings& settings, Report& report);
void check_application_rules(const InstalledGate& gate, const Snapshot& snapshot, Report& report);
Result<void> check_policies(const kube::Client& client, const Snapshot& snapshot, Report& report);

}  // namespace projectgate::doctor
