#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/fair_shares.h"
#include "base/json/document.h"
#include "base/quota.h"
#include "https/server.h"
#include "lua/button/marks.h"
#include "webhook/metrics.h"
#include "webhook/review.h"
#include "webhook/snapshot_feed.h"

namespace projectgate::webhook {

// For a validating webhook, which sees a press only if no mutating one has run it. Stored, its marks would look to the
// button's user as if the action had run.
std::optional<Answer> refuse_unanswered_press(const Request& request, const GateOptions& options);

// The handler of POST /mutate-action: turns a stub's marks into the changes of the real script.
class ActionButton {
 public:
  // `read_actions` gives the ConfigMap projectgate-actions as it is now.
  ActionButton(const SnapshotFeed& snapshots, Metrics& metrics, ObjectLookup lookup,
               std::function<Result<Document>()> read_actions, lua::Libraries libraries)
      : snapshots_(snapshots),
        metrics_(metrics),
        lookup_(std::move(lookup)),
        read_actions_(std::move(read_actions)),
        libraries_(std::move(libraries)) {}

  https::Response mutate(std::string_view body);

 private:
  Answer answer_press(const Request& request, const Snapshot& snapshot);
  Result<Json> run_in_turn(const Request& request, const lua::Press& press, std::string_view project,
                           const Settings& settings);

  const SnapshotFeed& snapshots_;
  Metrics& metrics_;
  ObjectLookup lookup_;
  std::function<Result<Document>()> read_actions_;
  lua::Libraries libraries_;
  FairShares scripts_{limits::actions_at_once, limits::queued_actions_per_project};
  // Half of the server's limit on requests, so that the queues of many projects cannot crowd out the gate.
  Quota in_progress_{128};
};

}  // namespace projectgate::webhook
