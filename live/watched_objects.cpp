#include "live/watched_objects.h"

#include "base/process/worker_frame.h"
#include "kube/failure_log.h"
#include "live/listed_inventory.h"

namespace projectgate::live {
namespace {

// A connection that has gone silent, or a right that was withdrawn, shows only when a watch ends.
constexpr std::chrono::seconds object_watch_period{10};
constexpr std::chrono::minutes error_retry_interval{1};
constexpr std::chrono::seconds longest_retry{1};  // no change is taken in meanwhile

// The system clock, because TSan does not know the call that waits on the steady one.
Timestamp end_of_lookup_wait() {
  return std::chrono::system_clock::now() + limits::lookup_wait * instrumentation_slowdown;
}

}  // namespace

Result<KeptObjects> WatchedObjects::find(const ObjectFilter& filter, Waiting waiting) const {
  std::unique_lock lock(mutex_);
  if (waiting != Waiting::none && !failure_.empty()) {
    changed_.wait_until(lock, Timestamp(waited_for_until_), [&] { return failure_.empty() || is_lasting_; });
  }
  if (waiting == Waiting::for_object) {
    const auto is_settled = [&] { return !failure_.empty() || !table_.find(filter).empty(); };
    if (!changed_.wait_until(lock, end_of_lookup_wait(), is_settled)) {
      return fail("the watch has not delivered {} yet; try again", filter.name.value_or(""));
    }
  }
  if (!failure_.empty()) return fail("{}", failure_);
  return table_.find(filter);
}

std::string WatchedObjects::lasting_problem() const {
  const std::lock_guard lock(mutex_);
  if (is_lasting_) return failure_;
  const SharedObject erring = table_.any_error();
  return erring ? erring->error : "";
}

void WatchedObjects::await_first_list(Timestamp deadline, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, stop, deadline, [&] { return was_listed_; });
}

ObjectWatch::ObjectWatch(const kube::Client& client, SharedSource source, std::shared_ptr<RuleEngine> engine,
                         std::function<void()> on_problem)
    : source_(std::move(source)),
      engine_(std::move(engine)),
      on_problem_(std::move(on_problem)),
      thread_([this, client](const std::stop_token& stop) { run(client.until(stop), stop); }) {}

// A CRD may come later than the policy, and may change its version.
void ObjectWatch::run(const kube::Client& client, const std::stop_token& stop) {
  kube::FailureLog failures("look up " + qualified_kind(source_->of.group, source_->of.kind));
  Backoff backoff;
  do {
    const auto resource =
        kube::discover(client).and_then([&](const auto& all) { return resource_for(all, source_->of); });
    if (stop.stop_requested()) return;
    if (resource) {
      failures.succeeded();
      const kube::Watch watch(
          client, {*resource},
          {.list = {.page_size = 250}, .period = object_watch_period, .relist = kube::Relist::after_failure},
          handlers(*resource));
      kind_is_gone_.wait(std::chrono::years(10), stop);
    } else {
      failures.failed(resource.error());
      mark_failed(resource.error());
    }
  } while (backoff.pause(stop));
}

kube::WatchHandlers ObjectWatch::handlers(const kube::Resource& resource) {
  return {
      .on_list_start = [this] { incoming_ = {}; },
      .on_list_item = [this, resource](const JsonView& item) { incoming_.put(keep(resource, item)); },
      .on_list_end =
          [this] {
            retried_at_ = std::chrono::steady_clock::now();
            change([&](WatchedObjects& objects) {
              std::swap(objects.table_, incoming_);
              objects.failure_.clear();
              objects.is_lasting_ = false;
              objects.was_listed_ = true;
            });
            incoming_ = {};
          },
      .on_put =
          [this, resource](const JsonView& object) {
            const SharedObject kept = keep(resource, object);
            change([&](WatchedObjects& objects) { objects.table_.put(kept); });
          },
      .on_erase =
          [this](const JsonView& object) {
            const ObjectKey key = key_of(object);
            change([&](WatchedObjects& objects) { objects.table_.erase(key.namespace_name, key.name); });
          },
      .on_failure =
          [this](const kube::ApiError& error) {
            mark_failed(error);
            if (error.status == 404) kind_is_gone_.call();
          },
      .wants_list = [this] { return retries_errors(); },
  };
}

// Only this thread changes the table, so it may read it without the lock.
SharedObject ObjectWatch::keep(const kube::Resource& resource, const JsonView& item) const {
  const ObjectKey key = key_of(item);
  const Result<JsonView> typed = kube::typed_view(resource, item, kube::served_nesting);
  if (typed) return keep_object(*typed, *source_, *engine_, objects_->table_.at(key.namespace_name, key.name));
  return std::make_shared<const KeptObject>(KeptObject{.namespace_name = std::string(key.namespace_name),
                                                       .name = std::string(key.name),
                                                       .error = typed.error().message});
}

void ObjectWatch::mark_failed(const kube::ApiError& error) {
  change([&](WatchedObjects& objects) {
    if (objects.failure_.empty()) objects.waited_for_until_ = end_of_lookup_wait();
    objects.failure_ = error.message;
    if (error.status == 403)
      objects.failure_ += "; grant projectgate list and watch on it, with the chart's value lookups";
    objects.is_lasting_ = error.status == 403 || error.status == 404;
    objects.was_listed_ = true;
  });
}

// The cause of an object's error may have passed: a lack of workers, or of room. Only the latter takes a new list,
// during which no lookup can be answered.
bool ObjectWatch::retries_errors() {
  const auto now = std::chrono::steady_clock::now();
  if (now - retried_at_ < error_retry_interval) return false;
  retried_at_ = now;
  if (objects_->table_.has_room_again()) {
    mark_failed(Error{"its objects are being loaded again; try again"});
    return true;
  }
  for (const SharedObject& failed : objects_->table_.with_failed_keys()) {
    if (std::chrono::steady_clock::now() - now > longest_retry) break;
    if (SharedObject kept = with_keys_again(*failed, *source_, *engine_)) {
      change([&](WatchedObjects& objects) { objects.table_.put(std::move(kept)); });
    }
  }
  return false;
}

void ObjectWatch::change(const std::function<void(WatchedObjects&)>& edit) {
  {
    const std::lock_guard lock(objects_->mutex_);
    edit(*objects_);
  }
  objects_->changed_.notify_all();
  if (std::string problem = objects_->lasting_problem(); problem != problem_) {
    problem_ = std::move(problem);
    on_problem_();
  }
}

}  // namespace projectgate::live
