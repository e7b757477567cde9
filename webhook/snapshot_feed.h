#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "policy/snapshot.h"

namespace projectgate::webhook {

// Hands the newest snapshot from whoever loads it to the requests.
class SnapshotFeed {
 public:
  void publish(std::shared_ptr<const Snapshot> snapshot);
  // Null until the first is published.
  std::shared_ptr<const Snapshot> current() const;
  // The current one, as soon as that is not `seen`. Null at the deadline.
  std::shared_ptr<const Snapshot> await_newer(const Snapshot& seen,
                                              std::chrono::steady_clock::time_point deadline) const;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable published_;
  std::shared_ptr<const Snapshot> current_;
};

}  // namespace projectgate::webhook
