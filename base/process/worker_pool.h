#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/process/worker.h"

namespace projectgate {

// Workers shared by tenants. A tenant gets another only while it holds fewer than are free, so however slow its
// calls are, it leaves about half of them to the next tenant.
class WorkerPool {
 public:
  struct Member {
    Worker worker;
    std::uint64_t generation;  // grows with the state that a worker is born with
  };
  using Factory = std::function<Result<Member>()>;

  WorkerPool(std::size_t capacity, Factory factory) : free_(capacity), factory_(std::move(factory)) {}

  // Calls a worker of at least `generation`. Fails if the tenant's queue is full or too slow, or no worker can start.
  Result<Reply> call(std::string_view tenant, std::uint64_t generation, std::string_view request, const Budget& budget);

  std::uint64_t deaths() const { return deaths_; }

 private:
  struct Share {
    std::size_t held = 0;
    std::size_t waiting = 0;
  };
  using Shares = std::map<std::string, Share, std::less<>>;

  Result<Shares::iterator> enter(std::string_view tenant, std::optional<Member>& member);
  void leave(Shares::iterator share, std::optional<Member> member);
  Result<Reply> call_member(std::optional<Member>& member, std::string_view request, const Budget& budget);

  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t free_;
  Shares shares_;
  std::vector<Member> idle_;  // the last is the warmest
  Factory factory_;
  std::atomic<std::uint64_t> deaths_ = 0;
};

}  // namespace projectgate
