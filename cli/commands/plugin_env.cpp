
#include "base/process/process.h"
#include "base/process/spawn.h"
#include "base/ranges.h"
#include "cli/flags/cluster_flags.h"
#include "secrets/helm_arguments.h"
#include "secrets/resolver.h"

namespace projectgate::cli {
namespace {

struct PluginEnvFlags {
  ClusterFlags cluster;
  GateOptions gate = {.own_namespace = "projectgate"};
  bool helm = false;
  std::vector<std::string> command;
};

// The webhook has seen the Application, but not what .argocd-source.yaml adds to it, so all is authorised again here.
Result<secrets::Resolver> resolver_for_plugin(const PluginEnvFlags& flags) {
  const std::string project = environment_value("ARGOCD_APP_PROJECT_NAME");
  if (project.empty()) {
    return fail(
        "ARGOCD_APP_PROJECT_NAME is not set, so no reference can be authorised; use plugin-env in a plugin's "
        "init or generate command");
  }
  const kube::Client client = TRY(connect(flags.cluster));
  return secrets::Resolver(client, TRY(secrets::fetch_grants(client, project, flags.gate)),
                           environment_value("ARGOCD_APP_NAMESPACE"));
}

Result<Exit> run_plugin_env(const PluginEnvFlags& flags) {
  // An Application without references needs no cluster.
  std::optional<secrets::Resolver> resolver;
  const auto connected = [&]() -> Result<secrets::Resolver*> {
    if (!resolver) resolver.emplace(TRY(resolver_for_plugin(flags)));
    return &*resolver;
  };
  std::vector<std::string> environment = current_environment();
  if (secrets::has_references(environment)) environment = TRY(TRY(connected())->resolve_environment(environment));

  secrets::HelmArguments helm;
  if (flags.helm) {
    const auto resolve = [&](std::string_view reference) -> Result<std::optional<std::string>> {
      return TRY(connected())->resolve_key(reference);
    };
    helm = TRY(secrets::helm_arguments(environment_value("ARGOCD_APP_PARAMETERS"), resolve));
  }
  std::vector<std::string> arguments = flags.command;
  append(arguments, helm.arguments);
  resolver.reset();  // closes its connections, which the plugin must not inherit
  return tl::unexpected(become(arguments, environment));
}

void define_plugin_env(Command& command) {
  PluginEnvFlags& flags = command.runs(run_plugin_env);
  add_cluster_flags(command, flags.cluster);
  command.flag("--argocd-namespace", flags.gate.argocd_namespace,
               "Where the ProjectPolicies are; its Secrets are never readable");
  command.flag("--own-namespace", flags.gate.own_namespace, "Where the webhook runs; its Secrets are never readable");
  command.flag("--helm", flags.helm, "Add the Application's helm-parameters and helm-value-files to a helm command");
  command.flag("command", flags.command, "The plugin's command, after --").required();
}

const CommandRegistration plugin_env_command("plugin-env",
                                             "Run a config management plugin with its Secret references resolved",
                                             define_plugin_env);

}  // namespace
}  // namespace projectgate::cli
