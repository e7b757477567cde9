#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/timestamp.h"
#include "policy/attribution/attribution.h"
#include "policy/snapshot.h"
#include "policy/verdict.h"

namespace projectgate::webhook {

struct SyncDecision;

// What is read at each scrape rather than counted.
struct Readings {
  std::shared_ptr<const Snapshot> snapshot;  // may be null
  std::uint64_t worker_restarts = 0;
  bool is_ready = false;
  std::optional<std::size_t> unreviewed_syncs;
  std::optional<Timestamp> last_sync;
  std::optional<Timestamp> certificate_expiry;
  std::optional<std::size_t> kept_plan_bytes;
};

// The webhook's Prometheus metrics. No label takes a value that a tenant chooses. Safe to use from many threads.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void count(const Request& request, const Attribution& attribution, const Verdict& verdict, const Snapshot& snapshot);
  // `project` is the one that the Application names after the write.
  void count_application(std::string_view project, const Verdict& verdict, const Snapshot& snapshot);
  void count_action(std::string_view project, bool ran, const Snapshot& snapshot);
  void count_invalid();
  void observe(std::chrono::duration<double> time);

  void start_plan_series();
  void count_sync(const SyncDecision& decision, std::string_view project, const Snapshot& snapshot,
                  std::chrono::duration<double> time);
  void count_plan_fetch(bool succeeded);

  std::string scrape(const Readings& readings) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace projectgate::webhook
