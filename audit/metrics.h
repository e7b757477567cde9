#pragma once

#include <map>
#include <mutex>
#include <string>

#include "audit/judgement.h"
#include "base/timestamp.h"
#include "policy/model/project_index.h"

namespace projectgate::audit {

// The outcome of this replica's last audit. Safe to use from many threads.
class Metrics {
 public:
  void record(const Summary& summary, const ProjectIndex& projects);
  void record_success(Timestamp time);
  // For a replica that no longer leads, so that a sum over replicas counts each violation once.
  void forget_violations();
  // In Prometheus's text format.
  std::string text() const;

 private:
  mutable std::mutex mutex_;
  std::map<Summary::RuleKey, std::size_t> violations_;
  std::map<Summary::RuleName, std::size_t> existing_;
  std::map<Summary::RuleName, std::size_t> exceptions_;
  Timestamp last_success_{};
};

}  // namespace projectgate::audit
