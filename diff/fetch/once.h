#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace projectgate::diff {

// Values that are each made once, by the first thread to ask. The others wait for that one, and for no other.
template <typename T>
class Once {
 public:
  // While this lives, no other thread has the value.
  struct Held {
    std::unique_lock<std::mutex> lock;
    std::optional<T>& value;
  };

  Held hold(const std::string& key) {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[key];
    lock.unlock();
    return {std::unique_lock(slot.mutex), slot.value};
  }

  template <typename Make>
  const T& get(const std::string& key, const Make& make) {
    const Held held = hold(key);
    if (!held.value) held.value.emplace(make());
    return *held.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<T> value;
  };

  std::mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace projectgate::diff
