#pragma once

#include <set>
#include <string>

#include "policy/snapshot.h"

namespace projectgate::live {

// Logs each load of the projects and policies, and each thing that is wrong with them when it first appears.
class IndexLog {
 public:
  void loaded(const Snapshot& snapshot);

 private:
  std::set<std::string> logged_problems_;
  std::shared_ptr<const ProjectIndex> before_;
};

// A sentence for each account that `project` has Argo CD impersonate, and whose writes are not gated.
std::vector<std::string> impersonation_warnings(const Project& project, const GateOptions& options);

}  // namespace projectgate::live
