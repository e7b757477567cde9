#include "kube/pause.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <random>

namespace projectgate::kube {

bool pause_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

bool Backoff::pause(const std::stop_token& stop) {
  const auto half = next_ / 2;
  next_ = std::min(next_ * 2, longest);
  return pause_for(half + std::chrono::milliseconds(std::random_device()() % half.count()), stop);
}

}  // namespace projectgate::kube
