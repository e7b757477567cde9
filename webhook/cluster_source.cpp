#include "webhook/cluster_source.h"

#include <nlohmann/json.hpp>

#include "certs/keeper.h"
#include "live/object_lookup.h"
#include "live/watched_cluster.h"
#include "lua/button/stubs.h"

namespace projectgate::webhook {
namespace {

class ClusterSource final : public Source {
 public:
  ClusterSource(const ClusterSourceOptions& options, const SourceContext& context)
      : local_(options.local),
        argocd_(options.hub.value_or(options.local)),
        actions_{kube::resources::config_maps, context.options.argocd_namespace, lua::actions_config_map},
        lookup_(live::object_lookup(options.local)),
        election_(options.local, options.lease),
        bypass_watch_(options.local, options.lease, context.options) {
    const auto is_leader = [this] { return election_.is_leader(); };
    live::WatchedClusterOptions watched = {
        .gate = context.options, .gated = options.local, .on_snapshot = [&feed = context.snapshots](auto snapshot) {
          feed.publish(std::move(snapshot));
        }};
    watched.on_finished_sync = [this](live::FinishedSync sync) { bypass_watch_.finished(std::move(sync)); };
    watched.gate.is_spoke = options.hub.has_value();
    if (!options.hub) watched.writes_status = is_leader;
    cluster_.emplace(argocd_, std::move(watched), context.engine);

    if (!options.certificates) return;
    keeper_.emplace(options.local, *options.certificates, is_leader,
                    [install = context.set_certificate](const certs::KeyPair& pair) {
                      return https::Certificate::from_pem(pair.certificate, pair.key).map(install);
                    });
  }

  bool provides_certificate() const override { return keeper_.has_value(); }
  std::optional<Timestamp> last_sync() const override { return cluster_->last_sync(); }
  std::optional<kube::Client> cluster() const override { return local_; }
  ObjectLookup lookup() override { return lookup_; }
  BypassWatch* bypass_watch() override { return &bypass_watch_; }

  // Read at each press, which is rare. So every replica runs the script that was applied last.
  Result<Document> read_actions() const override {
    return make_document(TRY(argocd_.get(actions_)), {lua::actions_config_map});
  }

 private:
  kube::Client local_;
  kube::Client argocd_;
  kube::Ref actions_;
  ObjectLookup lookup_;
  kube::LeaderElection election_;
  BypassWatch bypass_watch_;
  std::optional<live::WatchedCluster> cluster_;
  std::optional<certs::Keeper> keeper_;
};

}  // namespace

std::unique_ptr<Source> start_cluster_source(const ClusterSourceOptions& options, const SourceContext& context) {
  return std::make_unique<ClusterSource>(options, context);
}

}  // namespace projectgate::webhook
