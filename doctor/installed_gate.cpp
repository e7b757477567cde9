#include "doctor/installed_gate.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "kube/list.h"

namespace projectgate::doctor {
namespace {

// The arguments of `serve`, as "--flag=value" or as "--flag" and "value".
class ServeArguments {
 public:
  explicit ServeArguments(const JsonView& container) {
    for (const JsonView& word : container["args"].items()) words_.emplace_back(word.text());
  }

  bool has_switch(const std::string& flag) const { return contains(words_, flag) || contains(words_, flag + "=true"); }

  std::vector<std::string> values(const std::string& flag) const {
    std::vector<std::string> found;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if (words_[i].starts_with(flag + "=")) found.push_back(words_[i].substr(flag.size() + 1));
      if (words_[i] == flag && i + 1 < words_.size()) found.push_back(words_[i + 1]);
    }
    return found;
  }

  std::string value(const std::string& flag) const {
    const std::vector<std::string> found = values(flag);
    return found.empty() ? "" : found.back();
  }

 private:
  std::vector<std::string> words_;
};

JsonView item_named(const JsonView& list, std::string_view name) {
  for (const JsonView& item : list.items()) {
    if (item["name"].text() == name) return item;
  }
  return {};
}

void read_pod(const JsonView& pod, InstalledGate& gate) {
  const ServeArguments arguments(item_named(pod["containers"], "projectgate"));
  GateOptions& options = gate.options;
  options.argocd_namespace = or_default_namespace(arguments.value("--argocd-namespace"));
  const Cluster cluster{arguments.value("--cluster-server"), arguments.value("--cluster-name")};
  if (cluster != Cluster{}) options.cluster = cluster;
  if (arguments.value("--unattributed") == "warn") options.unattributed = Unattributed::warn;
  if (arguments.value("--unattributed") == "allow") options.unattributed = Unattributed::allow;
  options.warn_only = arguments.has_switch("--warn-only");
  options.require_policy = arguments.has_switch("--require-policy");
  options.controller_users = arguments.values("--controller-user");
  options.server_users = arguments.values("--server-user");
  options.impersonated_users = arguments.values("--impersonated-user");

  const auto mounted = [&](std::string_view volume) {
    return std::string(item_named(pod["volumes"], volume)["secret"]["secretName"].text());
  };
  gate.is_on_managed_cluster = !arguments.value("--hub-kubeconfig").empty();
  gate.argocd_server = arguments.value("--argocd-server");
  gate.manages_certificate = mounted("tls").empty();
  gate.tls_secret = gate.manages_certificate ? arguments.value("--tls-secret") : mounted("tls");
  gate.token_secret = mounted("argocd-token");
}

}  // namespace

Result<std::optional<InstalledGate>> find_gate(const kube::Client& client, const std::string& namespace_name) {
  std::vector<InstalledGate> gates;
  TRY(kube::list(client, {kube::resources::webhook_configurations}, {}, [&](const JsonView& item) -> Result<void> {
    const JsonView webhook = item_named(item["webhooks"], "gate.projectgate.dev");
    const JsonView service = webhook["clientConfig"]["service"];
    if (service.is_object() && (namespace_name.empty() || service["namespace"].text() == namespace_name)) {
      gates.push_back({.name = std::string(service["name"].text()), .configuration = item, .webhook = webhook});
      gates.back().options.own_namespace = service["namespace"].text();
    }
    return {};
  }));
  if (gates.empty()) return std::nullopt;
  if (gates.size() > 1) {
    const auto place = [](const InstalledGate& each) { return each.options.own_namespace + "/" + each.name; };
    return fail("there are several gates ({}); choose one with --namespace", join(gates, ", ", place));
  }
  InstalledGate& gate = gates.front();
  const Json deployment = TRY(client.get({deployments, gate.options.own_namespace, gate.name}));
  read_pod(TRY(JsonView::from(value_at(deployment, {"spec", "template", "spec"}))), gate);
  return std::move(gate);
}

bool selects_everything(const JsonView& selector) {
  return selector["matchLabels"].members().empty() && selector["matchExpressions"].items().empty();
}

bool rule_lists(const JsonView& rule, std::string_view field, std::string_view wanted) {
  return std::ranges::any_of(rule[field].items(), [&](const JsonView& each) {
    return each.text() == wanted || each.text() == "*" || each.text() == "*/*";
  });
}

std::string helm_setting(std::string_view name, const Json& value) {
  std::string quoted;
  for (const char letter : to_text(value)) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return fmt::format("--set-json '{}={}'", name, quoted);
}

}  // namespace projectgate::doctor
