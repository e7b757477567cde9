#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "policy/jq/rule_engine.h"
#include "policy/model/policy.h"
#include "policy/model/project.h"
#include "policy/model/settings.h"

namespace projectgate {

// A project, with the lists of its global projects appended, and the policies that cover it.
struct GovernedProject {
  Project project;
  std::vector<const Policy*> policies;
};

// Every project and policy, with their rules compiled. A rule that does not compile is a problem of its owner.
class ProjectIndex {
 public:
  ProjectIndex(std::vector<Project> projects, std::vector<Policy> policies, const Settings& settings,
               std::shared_ptr<RuleEngine> engine);
  ProjectIndex(const ProjectIndex&) = delete;

  const GovernedProject* find(std::string_view project) const;
  const std::map<std::string, GovernedProject, std::less<>>& projects() const { return projects_; }
  const std::vector<Policy>& policies() const { return policies_; }
  // Of every project and policy, each once.
  const std::vector<Problem>& problems() const { return problems_; }
  // Whether some of those are the machine's, so that the same documents may do better another time.
  bool was_interrupted() const { return interrupted_; }
  const ContextSources& context_sources() const { return context_sources_; }
  // All that rules read of the gated cluster, each once: the Namespaces, and the lookups of policies that cover a
  // project.
  const std::vector<SharedSource>& cluster_sources() const { return cluster_sources_; }
  const std::shared_ptr<RuleEngine>& shared_engine() const { return engine_; }
  RuleEngine& engine() const { return *engine_; }

 private:
  // False if it covers no project.
  bool link(const Policy& policy);

  std::shared_ptr<RuleEngine> engine_;
  std::vector<Policy> policies_;
  std::map<std::string, GovernedProject, std::less<>> projects_;
  std::vector<Problem> problems_;
  ContextSources context_sources_;
  std::vector<SharedSource> cluster_sources_;
  bool interrupted_ = false;
};

}  // namespace projectgate
