#include "audit/periodic.h"

#include <algorithm>
#include <thread>

#include "audit/conditions.h"
#include "audit/metrics.h"
#include "audit/open_reports.h"
#include "base/log.h"
#include "base/pause.h"
#include "base/process/stop_signal.h"
#include "https/server.h"
#include "kube/leader.h"

namespace projectgate::audit {
namespace {

constexpr std::chrono::seconds retry_interval{300};
constexpr std::chrono::milliseconds leadership_check{250};

class PeriodicAudit {
 public:
  explicit PeriodicAudit(const PeriodicOptions& options)
      : options_(options), election_(options.cluster, {options.gate.own_namespace, options.lease}) {}

  const Metrics& metrics() const { return metrics_; }

  void run(const std::stop_token& stop) {
    std::chrono::steady_clock::time_point due{};
    while (pause_for(leadership_check, stop)) {
      if (!election_.is_leader()) {
        metrics_.forget_violations();
        due = {};
      } else if (std::chrono::steady_clock::now() >= due) {
        const auto audited = audit_once(stop);
        if (!audited && !stop.stop_requested()) log_error("audit failed", {{"error", describe(audited.error())}});
        due = std::chrono::steady_clock::now() +
              (audited ? options_.interval : std::min(options_.interval, retry_interval));
      }
    }
  }

 private:
  Result<void> audit_once(const std::stop_token& stop) {
    const kube::Client cluster = options_.cluster.until(stop);
    const kube::Client hub = options_.hub.until(stop);
    const Snapshots snapshots = TRY(fetch_snapshots(cluster, hub, options_.gate, {}, engine_));
    OpenReports reports({options_.gate.argocd_namespace, options_.gate.own_namespace, !options_.gate.is_spoke});
    Conditions conditions(options_.gate);
    ScanOptions scan_options = options_.scan;
    scan_options.on_judgement = [&](const Judgement& each) {
      if (options_.writes_reports) reports.add(each);
      if (options_.writes_conditions) conditions.add(each);
    };
    const Summary summary = TRY(scan(cluster, snapshots, scan_options));
    if (stop.stop_requested() || !election_.is_leader()) return fail("this replica no longer leads");

    for (const auto& gap : summary.gaps) log_warning("not audited", {{"what", gap.what}, {"reason", gap.reason}});
    // What was read is published even so: one tenant's broken conversion webhook must not hide the others' results.
    metrics_.record(summary, *snapshots.current.projects);
    // Neither waits for the other to work.
    const auto reported = options_.writes_reports ? reports.publish(cluster, summary.gaps) : Result<void>{};
    if (options_.writes_conditions) TRY(conditions.publish(hub, options_.scan, summary.gaps));
    TRY(Result<void>(reported));
    // What RBAC forbids was left out on purpose.
    if (std::ranges::all_of(summary.gaps, &Gap::forbidden)) {
      metrics_.record_success(std::chrono::system_clock::now());
    }
    log_info("audit finished", {{"summary", describe(summary)}});
    return {};
  }

  const PeriodicOptions& options_;
  std::shared_ptr<RuleEngine> engine_ = std::make_shared<RuleEngine>(2);
  kube::LeaderElection election_;
  Metrics metrics_;
};

}  // namespace

Result<void> audit_periodically(const PeriodicOptions& options) {
  catch_stop_signals();
  PeriodicAudit audit(options);
  const auto server = TRY(https::Server::bind({.address = options.ops_listen, .tls = false}));
  server->start(https::ops_routes([] { return std::string(); }, [&] { return audit.metrics().text(); }));
  log_info("listening", {{"ops_address", server->address()}});
  log_info(describe_blind_spots(blind_spots(options.gate.is_spoke)));
  const std::jthread auditor([&](const std::stop_token& stop) { audit.run(stop); });
  wait_for_stop_signal();
  return {};
}

}  // namespace projectgate::audit
