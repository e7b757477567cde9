#include "live/index_log.h"

#include "base/log.h"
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
  const auto warn = [&](const std::string& object, const std::string& message, std::string_view what) {
    if (!logged_.contains(*present.insert(object + message).first)) {
      log_warning(what, {{"object", object}, {"problem", message}});
    }
  };
  for (const Problem& problem : index.problems()) warn(problem.where.file, problem.message, "unusable rules");
  for (const auto& [name, governed] : index.projects()) {
    for (const std::string& warning : impersonation_warnings(governed.project, snapshot.options)) {
      warn("AppProject/" + name, warning, "an impersonated account is not covered");
    }
  }
  logged_ = std::move(present);
}

}  // namespace projectgate::live
