#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>

#include "base/quota.h"
#include "https/server.h"
#include "kube/client.h"
#include "webhook/metrics.h"
#include "webhook/review.h"
#include "webhook/snapshot_feed.h"

namespace projectgate::webhook {

// The handler of POST /validate-policy, for ProjectPolicies, AppProjects and Applications. No user is exempt.
class PolicyGate {
 public:
  // `cluster` says which kinds a policy can look up. `catch_up` is how long an Application may wait for its project.
  PolicyGate(const SnapshotFeed& snapshots, Metrics& metrics, std::optional<kube::Client> cluster,
             std::chrono::milliseconds catch_up)
      : snapshots_(snapshots), metrics_(metrics), cluster_(std::move(cluster)), catch_up_(catch_up) {}

  https::Response validate(std::string_view body);

 private:
  std::shared_ptr<const Snapshot> snapshot_for(const Request& request);
  Answer judge_application(const Review& review, const Snapshot& snapshot);
  https::Response answer_unreadable(std::string_view body, const Error& error);

  const SnapshotFeed& snapshots_;
  Metrics& metrics_;
  std::optional<kube::Client> cluster_;
  std::chrono::milliseconds catch_up_;
  Quota waiting_{32};
};

}  // namespace projectgate::webhook
