#pragma once

#include <map>
#include <string>
#include <vector>

#include "audit/judgement.h"
#include "kube/client.h"

namespace projectgate::audit {

struct ReportPlacement {
  std::string argocd_namespace;
  std::string own_namespace;  // marks the Reports as this installation's
  bool beside_application;    // otherwise in `own_namespace`: a managed cluster does not hold its Applications
};

// Gathers one audit into an openreports.io Report per Application.
class OpenReports {
 public:
  // A Report must fit in one object. Its summary counts all results, listed or not.
  static constexpr std::size_t most_results = 200;

  explicit OpenReports(ReportPlacement placement) : placement_(std::move(placement)) {}

  void add(const Judgement& judgement);
  // Writes the Reports, and deletes those of earlier audits that were not written again. One that is refused does not
  // hold up the others. Without the CRD it only logs.
  Result<void> publish(const kube::Client& client, const std::vector<Gap>& gaps) const;

 private:
  struct Tally {
    std::map<std::string_view, std::size_t> counts;  // by result: pass, fail, warn or error
    std::vector<std::string> results;                // as JSON text
    std::vector<std::string> exceptions;             // results too, listed where the findings leave room
  };

  Json report_of(const std::string& app, const Tally& tally, const std::vector<Gap>& gaps) const;

  ReportPlacement placement_;
  std::map<std::string, Tally> by_app_;
};

}  // namespace projectgate::audit
