#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/timestamp.h"
#include "https/server.h"
#include "kube/client.h"
#include "policy/attribution/attribution.h"
#include "policy/jq/rule_engine.h"
#include "policy/model/gate_options.h"
#include "webhook/bypass_watch.h"
#include "webhook/snapshot_feed.h"

namespace projectgate::webhook {

// What `serve` gives a Source. All of it outlives the Source, and may be used from any thread.
struct SourceContext {
  GateOptions options;
  std::shared_ptr<RuleEngine> engine;
  // `serve` is ready once a snapshot is published and the server has a valid certificate.
  SnapshotFeed& snapshots;
  // Null if the certificate comes from files.
  std::function<void(https::Certificate)> set_certificate;
};

// Keeps the snapshot up to date, from files or from a cluster, until it is destroyed.
class Source {
 public:
  virtual ~Source() = default;

  // Whether it will call set_certificate. If not, and no files are named, `serve` makes a self-signed one.
  virtual bool provides_certificate() const { return false; }
  // For attribute(). May be null.
  virtual ObjectLookup lookup() { return {}; }
  // The cluster whose writes are gated, if it talks to one.
  virtual std::optional<kube::Client> cluster() const { return std::nullopt; }
  // The ConfigMap projectgate-actions, as it is now.
  virtual Result<Document> read_actions() const = 0;
  // Null unless it sees syncs finish.
  virtual BypassWatch* bypass_watch() { return nullptr; }
  // For watch_last_sync_timestamp_seconds: when the snapshot was last known to be current. Asked at each scrape.
  virtual std::optional<Timestamp> last_sync() const = 0;
};

}  // namespace projectgate::webhook
