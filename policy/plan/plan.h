#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "policy/applications/sync_operation.h"
#include "policy/defaults/defaults.h"
#include "policy/plan/hook.h"
#include "policy/snapshot.h"

// What one sync operation will write. docs/concepts/whole-syncs.md describes it for users.
namespace projectgate {

struct PlannedObject {
  std::string api_version;
  std::string kind;
  std::string namespace_name;  // the manifest's, or else the destination's, whatever the kind's scope
  std::string name;            // or the prefix, if it is generated
  bool is_generated = false;
  Hook hook = {};
  bool is_destination = false;  // the Namespace of CreateNamespace=true
  std::string manifest = {};    // as text, which takes a tenth of the memory of a tree

  ObjectKey key(bool namespaced) const {
    return {group_of(api_version), kind, namespaced ? namespace_name : std::string_view(), name};
  }
};

// Never changed once shared. What it prunes follows from the objects that it lacks.
struct Plan {
  std::shared_ptr<const SyncOperation> operation;
  // By kind, then name. Also those that this operation passes over, since Argo CD does not prune them.
  std::vector<PlannedObject> objects = {};
  Scopes scopes = {};
  Defaults defaults = {};
  std::shared_ptr<const Overlay> overlay = {};  // for the lookups of its writes; see share_plan()
  std::size_t bytes = 0;                        // about how much memory it holds

  // Those of one kind, and those that also have the name, in any group and namespace.
  std::span<const PlannedObject> of_kind(std::string_view kind) const;
  std::span<const PlannedObject> named(const ObjectKey& key) const;
  // Whether the operation applies the object.
  bool applies(const PlannedObject& object, bool namespaced) const;
};

// The destination's CRD for a kind, or null if it is not to be had.
using CrdLookup = std::function<JsonView(std::string_view group, std::string_view kind)>;

// `manifests` are JSON texts, as argocd-server renders them. Fails if one cannot be read.
Result<Plan> make_plan(std::shared_ptr<const SyncOperation> operation, std::vector<std::string> manifests,
                       const Snapshot& snapshot, const CrdLookup& crds);

// Whether the operation deploys to the cluster that projectgate runs in.
bool is_local(const SyncOperation& operation, const GateOptions& options);

}  // namespace projectgate
