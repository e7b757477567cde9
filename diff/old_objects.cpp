#include "diff/old_objects.h"

#include <nlohmann/json.hpp>

#include "policy/plan/sync_step.h"

namespace projectgate::diff {

ObjectKey key_in(const Plan& plan, const PlannedObject& object) {
  return object.key(plan.scopes.is_namespaced(group_of(object.api_version), object.kind).value_or(true));
}

ObjectIdentity identity_of(const ObjectKey& key) {
  return {std::string(key.namespace_name), std::string(key.kind), std::string(key.group), std::string(key.name)};
}

OldObjects left_by(const Plan& plan, const Snapshot& snapshot) {
  OldObjects objects;
  for (const PlannedObject& object : plan.objects) {
    const Hook& hook = object.hook;
    if (object.is_generated || (hook.is_hook && (!hook.runs_in_sync() || hook.deleted_on_success))) continue;
    const ObjectKey key = key_in(plan, object);
    Json manifest = manifest_to_apply(plan, object, key, {}, snapshot);
    // An object from before its `Skip` is still live, and does not have that annotation.
    if (hook.is_skipped) manifest["metadata"]["annotations"].erase("argocd.argoproj.io/hook");
    const auto writes = writes_of(manifest, Json(), apply_method(*plan.operation, manifest, {}), plan.defaults);
    objects[identity_of(key)] = {writes.back().object,
                                 hook.is_skipped ? OldObjectOrigin::skipped : OldObjectOrigin::rendered};
  }
  return objects;
}

DestinationReader::DestinationReader(const Context& context, const Application& application)
    : client_(context.cluster && deploys_to(application, context.snapshot->options.cluster) ? &*context.cluster
                                                                                            : nullptr),
      reads_objects_(client_ != nullptr && !context.render.shared && !context.has_inventory_files &&
                     !context.as_written) {}

Json DestinationReader::find_crd(std::string_view group, std::string_view kind) {
  const auto resource = client_ == nullptr || group.empty() ? std::nullopt : kinds_.find(*client_, group, kind);
  if (!resource) return {};
  return client_->find({kube::resources::crds, "", fmt::format("{}.{}", resource->plural, group)}).value_or(Json());
}

void DestinationReader::read(const std::string& api_version, const ObjectIdentity& identity, OldObjects& objects) {
  if (!reads_objects_ || identity.key().is_secret() || unreadable_.contains({identity.kind, identity.namespace_name})) {
    return;
  }
  if (const auto known = objects.find(identity);
      known != objects.end() && known->second.origin == OldObjectOrigin::cluster) {
    return;
  }
  auto resource = kinds_.find(*client_, identity.group, identity.kind);
  if (!resource) return;
  // A version that the sync's own CRD brings is not served yet, which must not read as a missing object.
  auto found = client_->find({*resource, identity.namespace_name, identity.name});
  if (found && !found->is_null() && resource->api_version() != api_version) {
    resource->version = api_version.substr(api_version.find('/') + 1);
    found = client_->get({*resource, identity.namespace_name, identity.name});
  }
  if (!found) {
    unreadable_.insert({identity.kind, identity.namespace_name});
  } else if (const auto view = JsonView::from(*found)) {
    objects[identity] = {found->is_null() ? JsonView() : *view, OldObjectOrigin::cluster};
  }
}

}  // namespace projectgate::diff
