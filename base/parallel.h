#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace projectgate {

// Calls `task(i)` for each i below `count`, in no set order, on at most `most` threads. There are two for each core,
// since a task may wait for a file or a worker.
template <typename Task>
void for_each_in_parallel(std::size_t count, std::size_t most, const Task& task) {
  std::atomic<std::size_t> next = 0;
  const auto take_tasks = [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };
  const std::size_t threads = std::min({count, most, std::size_t{2} * std::thread::hardware_concurrency()});
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, take_tasks));
  take_tasks();
  for (std::future<void>& other : others) other.get();
}

}  // namespace projectgate
