#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json/json_view.h"
#include "policy/applications/sync_operation.h"
#include "policy/applications/tracking_id.h"
#include "policy/model/project.h"

namespace projectgate {

// Stands for an object's key, in eight bytes. Forging a collision gains nothing: anyone may list any object.
using ObjectHash = std::uint64_t;
ObjectHash hash_of(const ObjectKey& key);

// What a running sync operation is able to write.
struct Sync {
  // It applies other manifests than those that `status.resources` was made from.
  bool stale_list = false;
  // It applies manifests that came with the operation, which get no tracking id.
  bool own_manifests = false;
  bool creates_namespace = false;
  bool updates_namespace = false;
  bool assumed = false;  // of an Application that was written by hand

  std::shared_ptr<const SyncOperation> operation = {};  // null if it is assumed
  std::string started_at = {};                          // empty until the controller takes it up
  bool has_spec_sources = true;                         // see syncs_spec_sources()

  bool operator==(const Sync& other) const;
};

// The little that we keep of an Argo CD Application.
struct Application {
  std::string name;
  std::string namespace_name;
  std::string project;
  Cluster cluster;
  std::string destination_namespace;
  std::optional<Sync> sync = {};  // absent also while a failed operation waits for its retry
  bool deleting = false;
  std::vector<ObjectHash> listed = {};     // `status.resources`, sorted
  std::vector<ObjectHash> removable = {};  // the hooks among them and those that await pruning, sorted

  bool is_active() const { return sync.has_value() || deleting; }
  bool lists(ObjectHash object) const;
  bool lists(const ObjectKey& key) const { return lists(hash_of(key)); }
  bool would_remove(const ObjectKey& key) const;

  bool operator==(const Application&) const = default;
};

// One that was written by hand (no resourceVersion, status or operation) cannot say when or what it syncs, so it counts
// as always syncing, with a stale list.
Application read_application(const JsonView& object);

// The Application of a review that sets its `operation`, as it will be once that runs.
Application read_starting_application(const JsonView& object);

// A commit during a long sync makes Argo CD list the new revision, while the sync goes on with the old. If `before` had
// the list of the operation that is still running, `application` gets that list too, and is no longer stale.
void remember_list(Application& application, const Application& before);

// Whether it deploys to `cluster`. One that names no cluster does.
bool deploys_to(const Application& application, const Cluster& cluster);

// What rules see as $app: "name", or "namespace/name" outside Argo CD's namespace.
std::string app_name(const Application& application, std::string_view argocd_namespace);
// The namespace and the name in what app_name() gave.
std::pair<std::string, std::string> split_app_name(const std::string& app, const std::string& argocd_namespace);

}  // namespace projectgate
