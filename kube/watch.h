#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>

#include "kube/list.h"

namespace projectgate::kube {

// All are called on the watch's thread, and any may be left empty.
struct WatchHandlers {
  // A list starts, or starts over; its items follow; then it is complete, and replaces all that was known.
  std::function<void()> on_list_start = {};
  std::function<void(const JsonView& item)> on_list_item = {};
  std::function<void()> on_list_end = {};

  std::function<void(const JsonView& object)> on_put = {};
  std::function<void(const JsonView& object)> on_erase = {};
  // What the handlers were told is, just now, what the server has.
  std::function<void()> on_current = {};
  // It no longer is. With Relist::after_failure, that lasts until the next list is complete.
  std::function<void(const ApiError&)> on_failure = {};
  // Asked after each watch: whether to list again, though nothing has failed.
  std::function<bool()> wants_list = {};
};

// When a watch starts over with a list.
enum class Relist : std::uint8_t {
  if_needed,  // one that was only dropped resumes where it was
  // For a caller that must know when it has caught up, which a resumed watch does not tell.
  after_failure,
  // A changed CRD ends its watches, and can change what its objects hold without any event or new resourceVersion.
  after_every_watch,
};

struct WatchOptions {
  ListOptions list = {};
  // The server is asked to end each watch after this long. One that stays silent for much longer is dead.
  std::chrono::seconds period{30};
  Relist relist = Relist::if_needed;
  // Until the first list, a resource that the server does not have counts as an empty one.
  bool absent_is_empty = false;
};

// Lists and then watches a collection, on a thread of its own, until it is destroyed. Destruction is prompt.
// After a failure it logs the cause, backs off and tries again.
class Watch {
 public:
  Watch(const Client& client, Ref collection, WatchOptions options, WatchHandlers handlers);

 private:
  std::jthread thread_;
};

}  // namespace projectgate::kube
