#include "cli/flags/diff_render_flags.h"

#include "base/process/process.h"
#include "cli/flags/request_flags.h"
#include "diff/render/plugin.h"

namespace projectgate::cli {

Result<std::string> default_clone_cache() {
  for (const auto& [variable, rest] : {std::pair("XDG_CACHE_HOME", ""), std::pair("HOME", "/.cache")}) {
    if (const std::string folder = environment_value(variable); !folder.empty()) return folder + rest + "/projectgate";
  }
  return fail("HOME is not set, so there is no place for clones; give --cache-dir");
}

void add_diff_render_flags(Command& command, DiffRenderFlags& flags) {
  command.flag("--full", flags.full, "Let get access also change the path, value files and plugin");
  command.flag("--plugin", flags.plugin_paths, "File or folder of ConfigManagementPlugin definitions");
  command.flag("--kustomize-build-options", flags.kustomize_options,
               "Options of `kustomize build` (default: kustomize.buildOptions in argocd-cm)");
  command.flag("--kube-version", flags.kube_version, "Kubernetes version that charts see (default: the cluster's)");
  command.flag("--api-versions", flags.api_versions, "API version that charts see (default: the cluster's)");
  command.flag("--cache-dir", flags.cache, "Where clones are kept (default: ~/.cache/projectgate)");
  command.flag("--timeout", flags.timeout, "Seconds that one run of git, helm, kustomize or a plugin may take");
  add_argocd_namespace_flag(command, flags.gate.argocd_namespace);
  command.flag("--own-namespace", flags.gate.own_namespace, "Where projectgate runs; plugins never get its Secrets");
  command.flag("--require-policy", flags.gate.require_policy,
               "Deny the objects of a project that no ProjectPolicy covers");
  add_cluster_flags(command, flags.cluster);
}

Result<diff::RenderOptions> read_render_options(const DiffRenderFlags& flags) {
  if (flags.timeout < 1) return fail("--timeout must be at least 1 second");
  diff::RenderOptions options;
  options.cache = flags.cache.empty() ? TRY(default_clone_cache()) : flags.cache;
  options.time_limit = std::chrono::seconds(flags.timeout);
  options.plugins = TRY(diff::read_plugins(flags.plugin_paths));
  options.kustomize.flag = flags.kustomize_options;
  options.kube_version = flags.kube_version;
  options.api_versions = flags.api_versions;
  return options;
}

}  // namespace projectgate::cli
