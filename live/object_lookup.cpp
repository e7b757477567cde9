#include "live/object_lookup.h"

#include <mutex>

#include "base/pause.h"
#include "kube/discovery.h"

namespace projectgate::live {
namespace {

constexpr std::chrono::seconds longest_lookup{2};
// An owner of a made-up kind must not cost a discovery each time.
constexpr std::chrono::seconds rediscovery_interval{10};

class KnownKinds {
 public:
  std::optional<kube::Resource> find(const kube::Client& client, const ObjectName& object) {
    const std::lock_guard lock(mutex_);
    const auto known = [&] { return discovery_.find_kind(group_of(object.api_version), "", object.kind); };
    if (known() == nullptr && std::chrono::steady_clock::now() >= next_discovery_) {
      if (auto discovered = kube::discover(client)) {
        discovery_ = std::move(*discovered);
        next_discovery_ = std::chrono::steady_clock::now() + rediscovery_interval;
      }
    }
    const kube::ServedResource* served = known();
    return served != nullptr ? std::optional(served->resource) : std::nullopt;
  }

 private:
  std::mutex mutex_;
  kube::Discovery discovery_;
  std::chrono::steady_clock::time_point next_discovery_;
};

}  // namespace

ObjectLookup object_lookup(const kube::Client& client) {
  return [client, kinds = std::make_shared<KnownKinds>()](const ObjectName& object) -> JsonView {
    const Deadline deadline(longest_lookup);
    const kube::Client hurried = client.until(deadline.token());
    const auto resource = kinds->find(hurried, object);
    if (!resource || object.name.empty()) return {};
    const auto path = kube::path_of({*resource, object.namespace_name, object.name});
    if (!path) return {};
    const auto body = hurried.send(
        {.target = *path, .headers = {{"Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}}},
        "get an owner");
    return body ? JsonView::parse(*body).value_or(JsonView()) : JsonView();
  };
}

}  // namespace projectgate::live
