#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/timestamp.h"
#include "kube/client.h"
#include "live/finished_sync.h"
#include "policy/snapshot.h"

namespace projectgate::live {

struct WatchedClusterOptions {
  GateOptions gate;
  bool with_applications = true;           // without them, a snapshot's `applications` is empty
  bool with_objects = true;                // without them, it has no inventory, and nothing is watched for one
  std::optional<kube::Client> gated = {};  // whose objects lookups read, if that is not Argo CD's own cluster
  // Gets each new snapshot, in order, on one of the watching threads. It must be quick.
  std::function<void(std::shared_ptr<const Snapshot>)> on_snapshot = {};
  // Gets each sync that has just ended, and is known to have written through admission here. It must be quick too.
  std::function<void(FinishedSync)> on_finished_sync = {};
  // If set, each ProjectPolicy's status is kept up to date while this says true. Needs `patch` on
  // projectpolicies/status.
  std::function<bool()> writes_status = {};
};

// Keeps a Snapshot in step with the cluster that runs Argo CD. While the API server is away, the last one stands.
// Needs `list` and `watch` on appprojects, projectpolicies and the ConfigMap argocd-cm in Argo CD's namespace, and on
// applications and the kinds that rules look up everywhere. Safe to use from many threads.
class WatchedCluster {
 public:
  WatchedCluster(const kube::Client& client, WatchedClusterOptions options, std::shared_ptr<RuleEngine> engine);
  ~WatchedCluster();

  // Null until everything has been listed and every rule compiled.
  std::shared_ptr<const Snapshot> snapshot() const;
  // When all of it was last known to be current.
  std::optional<Timestamp> last_sync() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace projectgate::live
