#pragma once

#include <map>
#include <string>

#include "live/watched_objects.h"
#include "policy/snapshot.h"

namespace projectgate::live {

// Why the objects of a source are not to be had until someone acts, by the source's id.
using SourceProblems = std::map<std::string, std::string>;

// One watch for each source that rules read, and none if they read none. For one thread only.
class ObjectWatches {
 public:
  ObjectWatches(kube::Client gated, kube::Client hub, std::function<void()> on_problem)
      : gated_(std::move(gated)), hub_(std::move(hub)), on_problem_(std::move(on_problem)) {}

  // Gives the snapshot its inventories. Starts the watches that it needs, and waits a while for their first lists, so
  // that an edit of a rule fails no write.
  void supply(Snapshot& snapshot, std::chrono::seconds longest_wait, const std::stop_token& stop);
  // Ends those that the last snapshot did not need.
  void end_unneeded() { unneeded_.clear(); }

  SourceProblems problems() const;

 private:
  using ById = std::map<std::string, std::unique_ptr<ObjectWatch>>;

  kube::Client gated_;
  kube::Client hub_;
  std::function<void()> on_problem_;
  ById of_cluster_;
  ById of_applications_;
  std::vector<ById> unneeded_;
};

}  // namespace projectgate::live
