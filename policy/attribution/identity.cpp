#include "policy/attribution/identity.h"

#include <algorithm>

#include "policy/model/glob.h"

namespace projectgate {
namespace {

constexpr std::string_view managed_cluster_user = "system:serviceaccount:kube-system:argocd-manager";

std::string account_user(std::string_view account, std::string_view default_namespace) {
  if (account.find(':') != std::string_view::npos) return fmt::format("system:serviceaccount:{}", account);
  return fmt::format("system:serviceaccount:{}:{}", default_namespace, account);
}

bool is_among_users(std::string_view user, const std::vector<std::string>& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return destination_glob_matches(pattern, user); });
}

bool is_component(std::string_view user, const std::vector<std::string>& patterns, std::string_view stock_account,
                  const GateOptions& options) {
  if (!patterns.empty()) return is_among_users(user, patterns);
  return user == managed_cluster_user || user == account_user(stock_account, options.argocd_namespace);
}

}  // namespace

Role role_of(std::string_view user, const GateOptions& options) {
  const bool controller = is_component(user, options.controller_users, "argocd-application-controller", options);
  const bool server = is_component(user, options.server_users, "argocd-server", options);
  if (controller) return server || user == managed_cluster_user ? Role::controller_or_server : Role::controller;
  if (server) return Role::server;
  return is_among_users(user, options.impersonated_users) ? Role::impersonated : Role::outsider;
}

bool impersonates(const Project& project, const Application& application, std::string_view user) {
  const std::string& home =
      application.destination_namespace.empty() ? application.namespace_name : application.destination_namespace;
  return std::any_of(project.service_accounts.begin(), project.service_accounts.end(),
                     [&](const DestinationServiceAccount& each) { return account_user(each.account, home) == user; });
}

std::vector<std::string> uncovered_accounts(const Project& project, const GateOptions& options) {
  std::vector<std::string> users;
  for (const DestinationServiceAccount& each : project.service_accounts) {
    // A namespace that is itself a glob stays in the name, where only a pattern at least as wide matches it.
    std::string user = account_user(each.account, each.namespace_name);
    if (role_of(user, options) == Role::outsider && std::find(users.begin(), users.end(), user) == users.end()) {
      users.push_back(std::move(user));
    }
  }
  return users;
}

}  // namespace projectgate
