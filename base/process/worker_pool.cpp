#include "base/process/worker_pool.h"

#include "base/limits.h"
#include "base/process/worker_frame.h"

namespace projectgate {

Result<WorkerPool::Shares::iterator> WorkerPool::enter(std::string_view tenant, std::optional<Member>& member) {
  std::unique_lock lock(mutex_);
  auto at = shares_.find(tenant);
  if (at == shares_.end()) at = shares_.emplace(tenant, Share{}).first;
  Share& share = at->second;

  const auto has_turn = [&] { return share.held < free_; };
  if (!has_turn() && share.waiting < limits::queued_per_project) {
    ++share.waiting;
    released_.wait_for(lock, limits::queue_time * instrumentation_slowdown, has_turn);
    --share.waiting;
  }
  if (!has_turn()) {
    if (share.held + share.waiting == 0) shares_.erase(at);
    return fail("projectgate is overloaded: this project's share of the workers is busy; try again");
  }
  ++share.held;
  --free_;
  if (!idle_.empty()) {
    member = std::move(idle_.back());
    idle_.pop_back();
  }
  return at;
}

void WorkerPool::leave(Shares::iterator share, std::optional<Member> member) {
  {
    const std::lock_guard lock(mutex_);
    if (member) idle_.push_back(std::move(*member));
    ++free_;
    if (--share->second.held + share->second.waiting == 0) shares_.erase(share);
  }
  released_.notify_all();
}

// A worker that was killed from outside says nothing about the request, so a new one gets another try.
Result<Reply> WorkerPool::call_member(std::optional<Member>& member, std::string_view request, const Budget& budget) {
  Reply reply;
  for (int attempt = 0; attempt < 3 && reply.ending == Ending::lost; ++attempt) {
    if (!member) member = TRY(factory_());
    reply = member->worker.call(request, budget);
    if (reply.ending == Ending::finished) break;
    ++deaths_;
    member.reset();
  }
  return reply;
}

Result<Reply> WorkerPool::call(std::string_view tenant, std::uint64_t generation, std::string_view request,
                               const Budget& budget) {
  std::optional<Member> member;
  const auto share = TRY(enter(tenant, member));
  if (member && member->generation < generation) member.reset();
  Result<Reply> reply = call_member(member, request, budget);
  leave(share, std::move(member));
  return reply;
}

}  // namespace projectgate
