#pragma once

#include <chrono>
#include <stop_token>

namespace projectgate::kube {

// Sleeps. False, and at once, if a stop is requested.
bool pause_for(std::chrono::milliseconds time, const std::stop_token& stop);

// Pauses that double, with jitter so that replicas do not return all at once.
class Backoff {
 public:
  bool pause(const std::stop_token& stop);
  void reset() { next_ = shortest; }

 private:
  static constexpr std::chrono::milliseconds shortest{100};
  static constexpr std::chrono::milliseconds longest{5000};

  std::chrono::milliseconds next_ = shortest;
};

}  // namespace projectgate::kube
