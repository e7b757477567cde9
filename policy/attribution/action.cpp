#include <algorithm>
#include <array>

#include "policy/attribution/inquiry.h"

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

// Finds the Applications in whose resource tree an object stands.
class OwnerWalk {
 public:
  OwnerWalk(const Inquiry& inquiry, const ObjectLookup& lookup) : inquiry_(inquiry), lookup_(lookup) {}

  // `object` may be null, if only its key is known.
  void visit(const JsonView& object, const ObjectKey& key, bool is_owner) {
    const auto owners = object["metadata"]["ownerReferences"].items();
    const bool stamp_counts = is_owner || inquiry_.is_tracked_kind();
    const Application* stamped = stamp_counts ? inquiry_.stamped_on(object, key) : nullptr;
    // On a child, a stamp that the Application does not confirm came from its parent's template.
    const bool confirmed = stamped != nullptr && (owners.empty() || stamped->lists(hash_of(key)));
    if (confirmed || (stamped != nullptr && inquiry_.snapshot.settings.tracking != TrackingMethod::label)) {
      suspects_.push_back({stamped, is_owner ? "owner" : "tracking-id"});
    }
    add_listers(key, is_owner ? "owner" : "resources");
    if (!confirmed) visit_owners(object, key);
  }

  void visit_owners(const JsonView& object, const ObjectKey& key) {
    const std::string namespace_name(key.namespace_name);
    for (const JsonView& owner : object["metadata"]["ownerReferences"].items()) {
      visit_by_name({std::string(owner["apiVersion"].text()), std::string(owner["kind"].text()), namespace_name,
                     std::string(owner["name"].text())});
    }
    if (key.group.empty() && key.kind == "Endpoints" && inquiry_.request.operation != Operation::create) {
      visit_by_name({"v1", "Service", namespace_name, std::string(key.name)});
    }
  }

  void visit_by_name(const ObjectName& name) {
    if (++visited_ > owners_to_visit) return;
    ObjectKey key{group_of(name.api_version), name.kind, name.namespace_name, name.name};
    if (add_listers(key, "owner")) return;
    if (add_listers({key.group, key.kind, "", key.name}, "owner")) return;  // a cluster-scoped owner
    if (!lookup_ || (key.group.empty() && key.kind == "Secret")) return;
    visit(lookup_(name), key, true);
  }

  // Nothing, if the walk was cut short: the owner that it missed could be the true one.
  Suspects take() { return visited_ > owners_to_visit ? Suspects{} : std::move(suspects_); }

 private:
  // Listing an object puts it in an Application's tree, with a delete button, whoever manages it.
  bool add_listers(const ObjectKey& key, std::string_view evidence) {
    bool found = false;
    for (const Application* application : inquiry_.listing(key)) {
      const bool able = inquiry_.argocd_admits(*application);
      suspects_.push_back({application, evidence, able});
      found = found || able;
    }
    return found;
  }

  const Inquiry& inquiry_;
  const ObjectLookup& lookup_;
  Suspects suspects_;
  int visited_ = 0;
};

}  // namespace

Suspects suspects_of_action(const Inquiry& inquiry, const ObjectLookup& lookup) {
  const Request& request = inquiry.request;
  OwnerWalk walk(inquiry, lookup);
  const auto* parent = std::find_if(subresource_parents.begin(), subresource_parents.end(),
                                    [&](const SubresourceParent& each) { return each.resource == request.resource; });
  if (!request.subresource.empty() && parent != subresource_parents.end() && parent->kind != request.kind) {
    // A Scale, an Eviction or the options of an exec say nothing of whose object they are for.
    walk.visit_by_name(
        {std::string(parent->api_version), std::string(parent->kind), request.namespace_name, request.name});
  } else if (request.operation == Operation::create) {
    walk.visit_owners(request.object, inquiry.key);
  } else {
    walk.visit(request.old_object, inquiry.key, false);
  }
  return walk.take();
}

}  // namespace projectgate
