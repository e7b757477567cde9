#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "audit/scan.h"
#include "kube/client.h"

namespace projectgate::audit {

// Gathers one audit into a PolicyWarning condition on each Application that has findings.
// The audits of several clusters may write to one hub. Each knows its own condition by how the message begins.
class Conditions {
 public:
  explicit Conditions(const GateOptions& gate);

  void add(const Judgement& judgement);
  // Sets, changes or removes this audit's condition, on the Applications of the projects that `scan` includes, and
  // touches no other condition. One that tells of a kind in `gaps` stays as it is. An Application that cannot be
  // written does not hold up the others.
  Result<void> publish(const kube::Client& hub, const ScanOptions& scan, const std::vector<Gap>& gaps) const;

 private:
  struct Tally {
    std::size_t findings = 0;
    std::size_t denying = 0;
    std::set<std::string> kinds;
    std::set<std::pair<Mode, std::string>> examples;  // the least few, so that the order of the scan does not matter
  };

  std::string message_for(const std::string& app) const;
  kube::ApiResult<void> update(const kube::Client& hub, const JsonView& application, const ScanOptions& scan,
                               const std::vector<Gap>& gaps) const;

  std::string argocd_namespace_;
  std::string signature_;
  std::map<std::string, Tally> by_app_;
};

}  // namespace projectgate::audit
