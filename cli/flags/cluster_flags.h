#pragma once

#include <string>

#include "cli/command.h"
#include "kube/client.h"

namespace projectgate::cli {

struct ClusterFlags {
  std::string kubeconfig;
  std::string context;
};

// --kubeconfig and --context.
void add_cluster_flags(Command& command, ClusterFlags& flags);

// The client of those flags, of KUBECONFIG, of ~/.kube/config or of the pod. Sends no request.
Result<kube::Client> connect(const ClusterFlags& flags);

}  // namespace projectgate::cli
