#pragma once

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "kube/client.h"

namespace projectgate::kube {

struct LeaseOptions {
  std::string namespace_name;
  std::string name;
  std::chrono::seconds duration{15};  // how long the others wait for a leader that has gone silent
};

// Runs for a Lease on a thread of its own, and gives it up on destruction.
// Needs `create` on leases, and `get` and `update` on this one.
class LeaderElection {
 public:
  LeaderElection(const Client& client, LeaseOptions options);

  // Turns false well before another replica can take over.
  bool is_leader() const;

 private:
  std::atomic<std::chrono::steady_clock::time_point> leads_until_{};
  std::jthread thread_;
};

}  // namespace projectgate::kube
