#include "webhook/snapshot_feed.h"

namespace projectgate::webhook {

void SnapshotFeed::publish(std::shared_ptr<const Snapshot> snapshot) {
  {
    // Swapped, so that the old one is freed outside the lock.
    const std::lock_guard lock(mutex_);
    current_.swap(snapshot);
  }
  published_.notify_all();
}

std::shared_ptr<const Snapshot> SnapshotFeed::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

std::shared_ptr<const Snapshot> SnapshotFeed::await_newer(const Snapshot& seen,
                                                          std::chrono::steady_clock::time_point deadline) const {
  // Checked first, or a steady flow of snapshots would keep a caller's loop going for ever.
  if (std::chrono::steady_clock::now() >= deadline) return nullptr;
  std::unique_lock lock(mutex_);
  return published_.wait_until(lock, deadline, [&] { return current_.get() != &seen; }) ? current_ : nullptr;
}

}  // namespace projectgate::webhook
