#include "base/process/worker_pool.h"

#include <doctest/doctest.h>

namespace projectgate::worker_pool_test {

const WorkerRole echo_role("echo", append_reply);

TEST_CASE("a call starts no worker if one that has its programs was prepared, or is idle") {
  int started = 0;
  WorkerPool pool(4, [&](const WorkerPool::Programs& needed) -> Result<WorkerPool::Member> {
    ++started;
    Worker worker = TRY(Worker::start(echo_role));
    return WorkerPool::Member{std::move(worker), needed};
  });
  const auto started_after_call = [&](const WorkerPool::Programs& needed) {
    CHECK(pool.call("shop", needed, "hello", {std::chrono::seconds(10), limits::jq_memory}).value().bytes == "hello");
    return started;
  };

  pool.prepare({1});
  CHECK(started == 0);  // nobody has called yet
  CHECK(started_after_call({1}) == 1);
  pool.prepare({1});
  CHECK(started_after_call({1}) == 1);
  pool.prepare({2});
  CHECK(started == 2);
  CHECK(started_after_call({2}) == 2);
  CHECK(started_after_call({1}) == 3);
}

}  // namespace projectgate::worker_pool_test
