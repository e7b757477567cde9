#pragma once

#include <memory>
#include <optional>

#include "certs/store.h"
#include "kube/leader.h"
#include "webhook/source.h"

namespace projectgate::webhook {

struct ClusterSourceOptions {
  kube::Client local;               // the cluster whose writes are gated
  std::optional<kube::Client> hub;  // the one that runs Argo CD, if that is another
  kube::LeaseOptions lease;
  std::optional<certs::StoreOptions> certificates;  // if they are self-managed
};

// Watches the cluster. Returns without waiting for the first list.
std::unique_ptr<Source> start_cluster_source(const ClusterSourceOptions& options, const SourceContext& context);

}  // namespace projectgate::webhook
