#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json/json_view.h"
#include "kube/client.h"
#include "policy/model/gate_options.h"

namespace projectgate::doctor {

inline const kube::Resource deployments{"apps", "v1", "deployments", "Deployment"};

// projectgate as the chart installed it, read from its ValidatingWebhookConfiguration and its Deployment.
struct InstalledGate {
  std::string name;  // of both, and of the Service
  JsonView configuration;
  JsonView webhook;  // gate.projectgate.dev
  GateOptions options;
  bool is_on_managed_cluster = false;
  std::string argocd_server;  // empty without plans
  std::string tls_secret;
  bool manages_certificate = false;
  std::string token_secret;
};

// `namespace_name` is projectgate's; it may be empty if the cluster has only one. Nothing if there is none.
Result<std::optional<InstalledGate>> find_gate(const kube::Client& client, const std::string& namespace_name);

// Of a webhook's namespaceSelector or objectSelector.
bool selects_everything(const JsonView& selector);
// Whether a list in one of a webhook's rules has `wanted`, or a wildcard.
bool rule_lists(const JsonView& rule, std::string_view field, std::string_view wanted);

// "--set-json 'NAME=VALUE'", which Helm reads the same whatever commas and dots the value holds.
std::string helm_setting(std::string_view name, const Json& value);

}  // namespace projectgate::doctor
