#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/fair_shares.h"
#include "base/limits.h"
#include "base/process/worker.h"

namespace projectgate {

// Workers that tenants share fairly.
class WorkerPool {
 public:
  using Programs = std::vector<std::uint32_t>;  // ids, sorted
  struct Member {
    Worker worker;
    Programs programs = {};  // those that it has loaded
  };
  // Gives a worker that has at least these.
  using Factory = std::function<Result<Member>(const Programs& needed)>;

  WorkerPool(std::size_t capacity, Factory factory)
      : shares_(capacity, limits::queued_per_project), factory_(std::move(factory)) {}

  // Calls a worker that has `needed`. Fails if the tenant's queue is full or too slow, or no worker can start.
  Result<Reply> call(std::string_view tenant, const Programs& needed, std::string_view request, const Budget& budget);

  // If no idle worker has `needed`, replaces one now, so that the first call need not wait for that.
  void prepare(const Programs& needed);

  std::uint64_t deaths() const { return deaths_; }

 private:
  std::optional<Member> take_idle(const Programs& needed);
  Result<Reply> call_member(std::optional<Member>& member, const Programs& needed, std::string_view request,
                            const Budget& budget);

  FairShares shares_;
  std::mutex mutex_;
  std::vector<Member> idle_;  // the last is the warmest
  Factory factory_;
  std::atomic<std::uint64_t> deaths_ = 0;
};

}  // namespace projectgate
