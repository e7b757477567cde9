#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "base/shared_map.h"
#include "policy/applications/application.h"

namespace projectgate {

// Every Application. A copy is cheap and independent, so one watch event does not cost a rebuild.
class ApplicationIndex {
 public:
  // Adds or replaces. False if nothing that we keep has changed.
  bool put(Application application);
  void erase(std::string_view namespace_name, std::string_view name);
  // Leaves just these; of two with one name, the later. For many, it is much faster than put().
  void assign(std::vector<Application> applications);

  const Application* find(std::string_view namespace_name, std::string_view name) const;
  // The one that a tracking id names. See instance_name().
  const Application* find_instance(std::string_view instance, std::string_view argocd_namespace) const;
  // Those whose `status.resources` hold the object, in any cluster.
  std::vector<const Application*> listing(const ObjectKey& object) const;
  // Those with this destination namespace, in any cluster.
  std::vector<const Application*> destined_for(std::string_view namespace_name) const;
  // Those with a running operation, and those that are only assumed to have one. By namespace, then name.
  std::span<const Application* const> syncing() const { return syncing_; }
  std::span<const Application* const> hand_written() const { return hand_written_; }
  // When one was last deleted during its sync. Argo CD still finishes the wave that it is applying.
  std::optional<Timestamp> last_abandoned_sync() const { return last_abandoned_sync_; }
  // By namespace, then name.
  std::vector<const Application*> all() const;

 private:
  using Id = std::uint64_t;  // an Application keeps it for as long as it is here
  using Relation = std::pair<ObjectHash, Id>;

  std::vector<const Application*> related_to(ObjectHash object) const;
  // These two leave it to the caller to pass `added` to relate().
  bool put(Application application, std::vector<Relation>& added);
  void replace(Id id, const std::shared_ptr<const Application>& after, std::vector<Relation>& added);
  void relate(std::vector<Relation> added);

  SharedMap<std::tuple<std::string, std::string>, Id> ids_;  // by namespace and name
  SharedMap<Id, std::shared_ptr<const Application>> by_id_;
  // Holds ids rather than pointers, so that a new status touches it only where the list has changed.
  SharedMap<Relation, std::monostate> relations_;
  Id last_id_ = 0;
  std::vector<const Application*> syncing_;
  std::vector<const Application*> hand_written_;
  std::optional<Timestamp> last_abandoned_sync_;
};

}  // namespace projectgate
