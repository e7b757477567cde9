#include "cli/flags/cluster_flags.h"

namespace projectgate::cli {

void add_cluster_flags(Command& command, ClusterFlags& flags) {
  command.flag("--kubeconfig", flags.kubeconfig, "The kubeconfig (default: KUBECONFIG, ~/.kube/config or the pod's)");
  command.flag("--context", flags.context, "The kubeconfig's context (default: its current one)");
}

Result<kube::Client> connect(const ClusterFlags& flags) {
  return kube::Client(TRY(kube::load_credentials(flags.kubeconfig, flags.context)));
}

}  // namespace projectgate::cli
