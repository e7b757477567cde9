#pragma once

#include <chrono>
#include <memory>
#include <string_view>

#include "base/quota.h"
#include "https/server.h"
#include "plans/kept_plans.h"
#include "policy/attribution/attribution.h"
#include "webhook/bypass_watch.h"
#include "webhook/metrics.h"
#include "webhook/probe_answers.h"
#include "webhook/snapshot_feed.h"

namespace projectgate::webhook {

// Logs and counts a body that is no review, and gives its 400.
https::Response invalid_review(const Error& error, Metrics& metrics);

// The handler of POST /validate: parse, attribute, decide, respond.
class Gate {
 public:
  // `catch_up` is how long a write that the snapshot cannot place may wait for a newer one. `plans` and `bypass_watch`
  // may be null.
  Gate(const SnapshotFeed& snapshots, Metrics& metrics, ObjectLookup lookup, plans::KeptPlans* plans,
       std::chrono::milliseconds catch_up, ProbeAnswers& probes, BypassWatch* bypass_watch)
      : snapshots_(snapshots),
        metrics_(metrics),
        lookup_(std::move(lookup)),
        plans_(plans),
        catch_up_(catch_up),
        probes_(probes),
        bypass_watch_(bypass_watch) {}

  https::Response validate(std::string_view body);

 private:
  Verdict decide_when_caught_up(const Request& request, const Attribution& attribution, const Snapshot& snapshot);
  Attribution attribute_when_caught_up(const Request& request, SnapshotFeed::News& news);

  const SnapshotFeed& snapshots_;
  Metrics& metrics_;
  ObjectLookup lookup_;
  plans::KeptPlans* plans_;
  std::chrono::milliseconds catch_up_;
  ProbeAnswers& probes_;
  BypassWatch* bypass_watch_;
  // Well below the server's limit on requests, so that those who wait cannot crowd out the rest.
  Quota waiting_{64};
};

}  // namespace projectgate::webhook
