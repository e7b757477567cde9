#include "live/object_lookup.h"

#include "base/pause.h"
#include "kube/known_kinds.h"

namespace projectgate::live {
namespace {

constexpr std::chrono::seconds longest_lookup{2};

}  // namespace

ObjectLookup object_lookup(const kube::Client& client) {
  return [client, kinds = std::make_shared<kube::KnownKinds>()](const ObjectName& object) -> JsonView {
    const Deadline deadline(longest_lookup);
    const kube::Client hurried = client.until(deadline.token());
    const auto resource = kinds->find(hurried, group_of(object.api_version), object.kind);
    if (!resource || object.name.empty()) return {};
    const auto path = kube::path_of({*resource, object.namespace_name, object.name});
    if (!path) return {};
    const char* type =
        object.whole ? "application/json" : "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
    const auto body = hurried.send({.target = *path, .headers = {{"Accept", type}}}, "get an owner");
    return body ? JsonView::parse(*body).value_or(JsonView()) : JsonView();
  };
}

}  // namespace projectgate::live
