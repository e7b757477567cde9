#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/flags/cluster_flags.h"
#include "diff/workspace.h"
#include "policy/model/gate_options.h"

namespace projectgate::cli {

// What `diff` and `diff-server` share.
struct DiffRenderFlags {
  ClusterFlags cluster;
  GateOptions gate = {.argocd_namespace = "", .own_namespace = "projectgate"};
  bool full = false;
  std::vector<std::string> plugin_paths;
  std::string kustomize_options;
  std::string kube_version;
  std::vector<std::string> api_versions;
  std::string cache;
  int timeout = 90;
};

void add_diff_render_flags(Command& command, DiffRenderFlags& flags);

Result<std::string> default_clone_cache();

Result<diff::RenderOptions> read_render_options(const DiffRenderFlags& flags);

}  // namespace projectgate::cli
