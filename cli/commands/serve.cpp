#include <memory>

#include "cli/command.h"
#include "cli/commands/serve_cluster.h"
#include "cli/flags/request_flags.h"
#include "webhook/file_source.h"
#include "webhook/service.h"

namespace projectgate::cli {
namespace {

// Long enough for a watch event to cross a loaded API server, and well inside a webhook's timeout.
constexpr std::chrono::seconds watch_catch_up{2};

struct ServeFlags {
  std::vector<std::string> policy_paths;
  std::vector<std::string> inventory_paths;
  std::vector<std::string> lua_libraries;
  webhook::ServiceOptions service = {.listen = ":8443", .ops_listen = ":8080"};
  ServeClusterFlags watching;
  Cluster cluster;
  std::string unattributed = "deny";
  std::string unplanned = "allow";
  int workers = 8;
  int shutdown_delay = 0;
};

void add_server_flags(Command& command, ServeFlags& flags) {
  webhook::ServiceOptions& service = flags.service;
  command.flag("--listen", service.listen, "HOST:PORT for POST /validate, over HTTPS");
  command.flag("--ops-listen", service.ops_listen, "HOST:PORT for /healthz, /readyz and /metrics, over HTTP");
  command.flag("--tls-cert", service.tls_cert, "PEM certificate chain, reloaded when it changes; default: self-signed");
  command.flag("--tls-key", service.tls_key, "PEM private key of --tls-cert");
  command.flag("--workers", flags.workers, "Most jq worker processes at once");
  command.flag("--shutdown-delay", flags.shutdown_delay, "Seconds to go on serving, unready, after SIGTERM");
}

void add_gate_flags(Command& command, ServeFlags& flags) {
  GateOptions& gate = flags.service.gate;
  command.flag("--argocd-namespace", gate.argocd_namespace, "The namespace of Argo CD and its AppProjects");
  command.flag("--own-namespace", gate.own_namespace, "projectgate's namespace, where every write passes");
  command.flag("--cluster-server", flags.cluster.server,
               "This cluster's URL in Argo CD; default: Argo CD's own cluster");
  command.flag("--cluster-name", flags.cluster.name, "This cluster's name in Argo CD; default: Argo CD's own cluster");
  command.flag("--unattributed", flags.unattributed, "For a write by Argo CD that no Application accounts for")
      .one_of({"deny", "warn", "allow"});
  command.flag("--warn-only", gate.warn_only, "Turn every denial into a warning");
  command.flag("--require-policy", gate.require_policy, "Deny the writes of a project that no ProjectPolicy covers");
  command.flag("--controller-user", gate.controller_users,
               "User name glob of Argo CD's application controller; default: those of a stock install");
  command.flag("--server-user", gate.server_users,
               "User name glob of argocd-server; default: those of a stock install");
  command.flag("--impersonated-user", gate.impersonated_users, "User name glob of accounts that Argo CD impersonates");
}

void add_plan_flags(Command& command, ServeFlags& flags) {
  plans::ArgoCdAccess& argocd = flags.service.argocd;
  command.flag("--argocd-server", argocd.url, "URL of Argo CD's API, to judge each sync before its first write");
  command.flag("--argocd-token-file", argocd.token_file, "File of an Argo CD token that may get Applications");
  command.flag("--argocd-ca", argocd.ca_file, "PEM file to verify Argo CD's API with; default: the system's roots");
  command.flag("--unplanned", flags.unplanned, "For a sync whose plan is not to be had").one_of({"allow", "deny"});
}

Result<void> check_plan_flags(const ServeFlags& flags) {
  const plans::ArgoCdAccess& argocd = flags.service.argocd;
  if (!argocd.url.empty() && !argocd.token_file.empty()) return plans::check_access(argocd);
  if (argocd.url.empty() && argocd.token_file.empty() && argocd.ca_file.empty() && flags.unplanned == "allow")
    return {};
  return fail("to judge whole syncs, give both --argocd-server and --argocd-token-file");
}

Result<webhook::ServiceOptions> service_options(const ServeFlags& flags) {
  webhook::ServiceOptions options = flags.service;
  if (options.tls_cert.empty() != options.tls_key.empty())
    return fail("give both --tls-cert and --tls-key, or neither");
  if (flags.workers < 2 || flags.workers > 256) return fail("--workers must be from 2 to 256");
  if (flags.shutdown_delay < 0) return fail("--shutdown-delay must not be negative");
  if (options.gate.argocd_namespace.empty()) return fail("--argocd-namespace must not be empty");
  if (flags.policy_paths.empty() && !flags.inventory_paths.empty()) {
    return fail("--inventory goes with -p; without that, rules read the cluster itself");
  }
  TRY(check_plan_flags(flags));
  options.gate.denies_unplanned = flags.unplanned == "deny";
  options.action_libraries = {flags.lua_libraries.begin(), flags.lua_libraries.end()};
  options.workers = static_cast<std::size_t>(flags.workers);
  options.shutdown_delay = std::chrono::seconds(flags.shutdown_delay);
  if (flags.policy_paths.empty()) options.catch_up = watch_catch_up;
  // Either flag replaces both halves, or a managed cluster would also answer to the hub's name.
  if (flags.cluster != Cluster{}) options.gate.cluster = flags.cluster;
  if (flags.unattributed == "warn") options.gate.unattributed = Unattributed::warn;
  if (flags.unattributed == "allow") options.gate.unattributed = Unattributed::allow;
  return options;
}

Result<std::unique_ptr<webhook::Source>> start_source(const ServeFlags& flags, const webhook::SourceContext& context) {
  if (flags.policy_paths.empty()) return start_cluster_source(flags.watching, context);
  if (flags.watching.names_a_cluster()) return fail("give either -p or a cluster's flags, such as --kubeconfig");
  return webhook::start_file_source(flags.policy_paths, flags.inventory_paths, context);
}

Result<Exit> run_serve(const ServeFlags& flags) {
  const webhook::ServiceOptions options = TRY(service_options(flags));
  TRY(webhook::serve(options, [&](const webhook::SourceContext& context) { return start_source(flags, context); }));
  return Exit::success;
}

void define_serve(Command& command) {
  ServeFlags& flags = command.runs(run_serve);
  command.flag("-p,--policy", flags.policy_paths,
               "Files or folders of AppProjects, ProjectPolicies and Applications; default: watch the cluster");
  add_inventory_flag(command, flags.inventory_paths);
  add_server_flags(command, flags);
  add_gate_flags(command, flags);
  add_plan_flags(command, flags);
  command
      .flag("--lua-allow-openlib", flags.lua_libraries,
            "Run the actions of projectgate-actions at POST /mutate-action, with this Lua library")
      .one_of(lua::safe_libraries());
  add_serve_cluster_flags(command, flags.watching);
}

const CommandRegistration serve_command("serve", "Run the admission webhook", define_serve);

}  // namespace
}  // namespace projectgate::cli
