#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace projectgate {

// An amount of something that many threads share.
class Quota {
 public:
  // Holds part of a quota until it is destroyed, or is false if there was no room within `timeout`.
  class Share {
   public:
    Share(Quota& quota, std::size_t amount, std::chrono::milliseconds timeout = {});
    Share(const Share&) = delete;
    ~Share();

    explicit operator bool() const { return granted_; }

   private:
    Quota& quota_;
    std::size_t amount_;
    bool granted_ = false;
  };

  explicit Quota(std::size_t total) : free_(total) {}

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::size_t free_;
};

}  // namespace projectgate
