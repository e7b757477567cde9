#pragma once

#include <chrono>
#include <string>

#include "audit/scan.h"
#include "kube/client.h"
#include "policy/model/gate_options.h"

namespace projectgate::audit {

struct PeriodicOptions {
  kube::Client cluster;
  kube::Client hub;  // where Argo CD runs
  GateOptions gate;
  ScanOptions scan;
  std::chrono::seconds interval;
  std::string ops_listen;
  std::string lease;  // in the gate's own namespace
  bool writes_reports;
  bool writes_conditions;
};

// Audits at each interval for as long as this replica holds the Lease, and serves the metrics. Returns on SIGTERM.
Result<void> audit_periodically(const PeriodicOptions& options);

}  // namespace projectgate::audit
