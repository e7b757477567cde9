#include "live/object_watches.h"

namespace projectgate::live {
namespace {

class WatchedInventory final : public Inventory {
 public:
  using BySource = std::map<std::string, std::shared_ptr<const WatchedObjects>>;

  explicit WatchedInventory(BySource objects) : objects_(std::move(objects)) {}

  Result<KeptObjects> find(const SharedSource& source, const ObjectFilter& filter, Waiting waiting) const override {
    const auto found = objects_.find(source->id);
    if (found == objects_.end()) return fail("no watch follows its objects");
    return found->second->find(filter, waiting);
  }

 private:
  BySource objects_;
};

}  // namespace

void ObjectWatches::supply(Snapshot& snapshot, std::chrono::seconds longest_wait, const std::stop_token& stop) {
  const ProjectIndex& index = *snapshot.projects;
  std::vector<std::shared_ptr<const WatchedObjects>> started;
  const auto inventory_for = [&](std::span<const SharedSource> sources, const kube::Client& client, ById& watches) {
    ById& before = unneeded_.emplace_back(std::exchange(watches, {}));
    WatchedInventory::BySource objects;
    for (const SharedSource& source : sources) {
      std::unique_ptr<ObjectWatch>& watch = watches[source->id] = std::move(before[source->id]);
      if (!watch) {
        watch = std::make_unique<ObjectWatch>(client, source, index.shared_engine(), on_problem_);
        started.push_back(watch->objects());
      }
      objects.emplace(source->id, watch->objects());
    }
    return std::make_shared<const WatchedInventory>(std::move(objects));
  };
  const SharedSource& applications = index.context_sources().applications;
  snapshot.inventory = inventory_for(index.cluster_sources(), gated_, of_cluster_);
  snapshot.application_objects = inventory_for({&applications, applications ? 1U : 0U}, hub_, of_applications_);

  const Timestamp deadline = std::chrono::system_clock::now() + longest_wait;
  for (const auto& objects : started) objects->await_first_list(deadline, stop);
}

SourceProblems ObjectWatches::problems() const {
  SourceProblems problems;
  for (const auto& [id, watch] : of_cluster_) {
    if (std::string problem = watch->objects()->lasting_problem(); !problem.empty())
      problems.emplace(id, std::move(problem));
  }
  return problems;
}

}  // namespace projectgate::live
