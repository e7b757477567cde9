#include "base/process/worker_pool.h"

#include <algorithm>

#include "base/limits.h"
#include "base/process/worker_frame.h"

namespace projectgate {
namespace {

bool has_programs(const WorkerPool::Member& member, const WorkerPool::Programs& needed) {
  return std::ranges::all_of(needed, [&](std::uint32_t id) { return std::ranges::binary_search(member.programs, id); });
}

}  // namespace

// The warmest that has `needed`. If none has, the coldest ends, to make room for a new one.
std::optional<WorkerPool::Member> WorkerPool::take_idle(const Programs& needed) {
  std::optional<Member> retired;  // ends after the lock is released
  const std::lock_guard lock(mutex_);
  for (auto at = idle_.end(); at != idle_.begin();) {
    if (!has_programs(*--at, needed)) continue;
    Member member = std::move(*at);
    idle_.erase(at);
    return member;
  }
  if (!idle_.empty()) {
    retired = std::move(idle_.front());
    idle_.erase(idle_.begin());
  }
  return std::nullopt;
}

void WorkerPool::prepare(const Programs& needed) {
  const auto lacks_it = [&] {
    return !idle_.empty() &&
           std::ranges::none_of(idle_, [&](const Member& each) { return has_programs(each, needed); });
  };
  if (const std::lock_guard lock(mutex_); !lacks_it()) return;
  Result<Member> member = factory_(needed);  // the one that it replaces ends after the lock is released
  const std::lock_guard lock(mutex_);
  if (member && lacks_it()) std::swap(*member, idle_.front());
}

// A worker that was killed from outside says nothing about the request, so a new one gets another try.
Result<Reply> WorkerPool::call_member(std::optional<Member>& member, const Programs& needed, std::string_view request,
                                      const Budget& budget) {
  Reply reply;
  for (int attempt = 0; attempt < 3 && reply.ending == Ending::lost; ++attempt) {
    if (!member) member = TRY(factory_(needed));
    reply = member->worker.call(request, budget);
    if (reply.ending == Ending::finished) break;
    ++deaths_;
    member.reset();
  }
  return reply;
}

Result<Reply> WorkerPool::call(std::string_view tenant, const Programs& needed, std::string_view request,
                               const Budget& budget) {
  const FairShares::Turn turn(shares_, tenant, limits::queue_time * instrumentation_slowdown);
  if (!turn) return fail("projectgate is overloaded: this project's share of the workers is busy; try again");
  std::optional<Member> member = take_idle(needed);
  Result<Reply> reply = call_member(member, needed, request, budget);
  const std::lock_guard lock(mutex_);
  if (member) idle_.push_back(std::move(*member));
  return reply;
}

}  // namespace projectgate
