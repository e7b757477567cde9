#include "live/index_log.h"

#include "base/log.h"
#include "base/ranges.h"
#include "policy/attribution/identity.h"

namespace projectgate::live {

std::vector<std::string> impersonation_warnings(const Project& project, const GateOptions& options) {
  std::vector<std::string> warnings;
  for (const std::string& account : uncovered_accounts(project, options)) {
    warnings.push_back(fmt::format("syncs that impersonate {} are not gated; add it to --impersonated-user", account));
  }
  return warnings;
}

void IndexLog::loaded(const Snapshot& snapshot) {
  const ProjectIndex& index = *snapshot.projects;
  log_info("loaded projects and policies", {{"projects", std::to_string(index.projects().size())},
                                            {"policies", std::to_string(index.policies().size())}});
  std::set<std::string> present;
  for (const Problem& problem : index.problems()) {
    if (!logged_problems_.contains(*present.insert(problem.where.file + problem.message).first)) {
      log_warning("unusable rules", {{"object", problem.where.file}, {"problem", problem.message}});
    }
  }
  logged_problems_ = std::move(present);

  if (!before_) before_ = std::make_shared<const ProjectIndex>(index.shared_engine());
  const auto warnings_of = [&](const GovernedProject* governed) {
    return governed != nullptr ? impersonation_warnings(governed->project, snapshot.options)
                               : std::vector<std::string>();
  };
  for (const std::string& name : index.projects_changed_since(*before_)) {
    const std::vector<std::string> logged = warnings_of(before_->find(name));
    for (const std::string& warning : warnings_of(index.find(name))) {
      if (contains(logged, warning)) continue;
      log_warning("an impersonated account is not covered", {{"object", "AppProject/" + name}, {"problem", warning}});
    }
  }
  before_ = snapshot.projects;
}

}  // namespace projectgate::live
