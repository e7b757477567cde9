#include <algorithm>
#include <array>

#include "policy/attribution/matches.h"

namespace projectgate {
namespace {

// Owner references are a tenant's to write, so the walk is bounded.
constexpr int owners_to_visit = 8;

struct SubresourceParent {
  std::string_view resource;
  std::string_view api_version;
  std::string_view kind;
};

constexpr std::array<SubresourceParent, 7> subresource_parents = {{
    {"pods", "v1", "Pod"},
    {"replicationcontrollers", "v1", "ReplicationController"},
    {"serviceaccounts", "v1", "ServiceAccount"},
    {"deployments", "apps/v1", "Deployment"},
    {"replicasets", "apps/v1", "ReplicaSet"},
    {"statefulsets", "apps/v1", "StatefulSet"},
    {"rollouts", "argoproj.io/v1alpha1", "Rollout"},
}};

// Finds the Applications in whose resource tree an object stands, by following its owner references upward.
class OwnerWalk {
 public:
  OwnerWalk(const ArgoWrite& write, const ObjectLookup& lookup) : write_(write), lookup_(lookup) {}

  // `object` is the written one or, if `is_owner`, one above it. It is null if it could not be read.
  void visit(const JsonView& object, const ObjectKey& key, bool is_owner) {
    const Snapshot& snapshot = write_.snapshot;
    const Application* tracker =
        is_owner || is_tracked_kind(key) ? tracking_application(object, key, snapshot) : nullptr;
    // A child inherits its parent's template, so the walk ends at it only if its Application also lists it.
    const bool is_top =
        tracker != nullptr && (object["metadata"]["ownerReferences"].items().empty() || tracker->lists(key));
    if (is_top || (tracker != nullptr && snapshot.settings.tracking != TrackingMethod::label)) {
      matches_.push_back({tracker, is_owner ? Evidence::owner : Evidence::tracking_id});
    }
    match_listing(key, is_owner ? Evidence::owner : Evidence::resources);
    if (!is_top) visit_owners(object, key);
  }

  void visit_owners(const JsonView& object, const ObjectKey& key) {
    const std::string namespace_name(key.namespace_name);
    for (const JsonView& owner : object["metadata"]["ownerReferences"].items()) {
      visit_owner({std::string(owner["apiVersion"].text()), std::string(owner["kind"].text()), namespace_name,
                   std::string(owner["name"].text())});
    }
    // Argo CD shows Endpoints below the Service of their name.
    if (key.is("", "Endpoints") && write_.request.operation != Operation::create) {
      visit_owner({"v1", "Service", namespace_name, std::string(key.name)});
    }
  }

  void visit_owner(const ObjectName& name) {
    if (++visited_ > owners_to_visit) return;
    const ObjectKey key{group_of(name.api_version), name.kind, name.namespace_name, name.name};
    if (match_listing(key, Evidence::owner)) return;
    if (match_listing({key.group, key.kind, "", key.name}, Evidence::owner)) return;  // a cluster-scoped owner
    if (lookup_ && !key.is_secret()) visit(lookup_(name), key, true);
  }

  // None, if the walk was cut short: the owner that it missed could be the true one.
  Matches matches() const { return visited_ > owners_to_visit ? Matches{} : matches_; }

 private:
  // Listing an object puts it in an Application's tree, with a delete button, whoever manages it.
  // True if one of those that list it could make the write.
  bool match_listing(const ObjectKey& key, Evidence evidence) {
    bool found = false;
    for (const Application* application : listing_applications(key, write_.snapshot)) {
      matches_.push_back({application, evidence, argocd_permits(*application, write_)});
      found = found || matches_.back().could_write;
    }
    return found;
  }

  const ArgoWrite& write_;
  const ObjectLookup& lookup_;
  Matches matches_;
  int visited_ = 0;
};

}  // namespace

std::optional<ObjectName> scaled_workload(const Request& request) {
  const auto* parent = std::ranges::find(subresource_parents, request.resource, &SubresourceParent::resource);
  if (request.subresource != "scale" || parent == subresource_parents.end()) return std::nullopt;
  return ObjectName{std::string(parent->api_version), std::string(parent->kind), request.namespace_name, request.name,
                    true};
}

// argocd-server writes whatever tracking id its user asks for, so only the old object's counts.
Matches action_matches(const ArgoWrite& write, const ObjectLookup& lookup) {
  const Request& request = write.request;
  OwnerWalk walk(write, lookup);
  const auto* parent = std::ranges::find(subresource_parents, request.resource, &SubresourceParent::resource);
  if (!request.subresource.empty() && parent != subresource_parents.end() && parent->kind != request.kind) {
    // A Scale, an Eviction or the options of an exec say nothing of whose object they are for.
    walk.visit_owner(
        {std::string(parent->api_version), std::string(parent->kind), request.namespace_name, request.name});
  } else if (request.operation == Operation::create) {
    walk.visit_owners(request.object, write.key);
  } else {
    walk.visit(request.old_object, write.key, false);
  }
  return walk.matches();
}

}  // namespace projectgate
