#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "base/pause.h"
#include "kube/watch.h"
#include "policy/context/inventory.h"

namespace projectgate::live {

// The objects of one ObjectSource, as its watch last saw them. Safe to use from many threads.
class WatchedObjects {
 public:
  // Fails unless the watch is known to be current.
  Result<KeptObjects> find(const ObjectFilter& filter, Waiting waiting) const;
  // Why it fails until someone acts, or "".
  std::string lasting_problem() const;
  // Until the first list has succeeded or failed.
  void await_first_list(Timestamp deadline, const std::stop_token& stop) const;

 private:
  friend class ObjectWatch;

  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  ObjectTable table_;
  std::string failure_ = "its objects have not been loaded yet; try again";  // empty while `table_` is current
  bool is_lasting_ = false;
  bool was_listed_ = false;
  Timestamp waited_for_until_ = {};
};

// Keeps WatchedObjects in step with a cluster, until it is destroyed. Needs `list` and `watch` in all namespaces.
class ObjectWatch {
 public:
  // `on_problem` is called, on the watch's thread, when lasting_problem() changes.
  ObjectWatch(const kube::Client& client, SharedSource source, std::shared_ptr<RuleEngine> engine,
              std::function<void()> on_problem);

  std::shared_ptr<const WatchedObjects> objects() const { return objects_; }

 private:
  void run(const kube::Client& client, const std::stop_token& stop);
  kube::WatchHandlers handlers(const kube::Resource& resource);
  SharedObject keep(const kube::Resource& resource, const JsonView& item) const;
  void mark_failed(const kube::ApiError& error);
  bool retries_errors();
  void change(const std::function<void(WatchedObjects&)>& edit);

  SharedSource source_;
  std::shared_ptr<RuleEngine> engine_;
  std::function<void()> on_problem_;
  std::shared_ptr<WatchedObjects> objects_ = std::make_shared<WatchedObjects>();
  Wakeup kind_is_gone_;

  // The watch thread's own.
  ObjectTable incoming_;
  std::string problem_;
  std::chrono::steady_clock::time_point retried_at_;

  std::jthread thread_;
};

}  // namespace projectgate::live
