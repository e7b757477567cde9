#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/shared_map.h"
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

// Each project or policy here is new, or replaces the one of its name. No name comes twice.
struct ProjectChanges {
  std::vector<Project> projects = {};
  std::vector<Policy> policies = {};
  std::vector<std::string> removed_projects = {};
  std::vector<std::string> removed_policies = {};
};

// Every project and policy, with their rules compiled. A rule that does not compile is a problem of its owner. It never
// changes, so any thread may read it.
class ProjectIndex {
  // Orders the policies and the problems: a position in the files, or 0 in a revised index, and then the name.
  using Place = std::pair<std::size_t, std::string>;

 public:
  using NamedProject = std::pair<std::string, GovernedProject>;

  ProjectIndex(std::vector<Project> projects, std::vector<Policy> policies, const Settings& settings,
               std::shared_ptr<RuleEngine> engine);
  explicit ProjectIndex(std::shared_ptr<RuleEngine> engine) : engine_(std::move(engine)) {}

  // What the constructor would make of the changed projects and policies and all the others, in name order. It costs
  // only what the changes touch, and shares the rest with this index, which must be empty or itself revised.
  ProjectIndex revised(ProjectChanges changes, const Settings& settings) const;
  // Only in a revised index.
  const Policy* find_policy(const std::string& name) const;
  // The names of those that may have been added, removed or changed. For a project that includes its policies; for a
  // policy, which projects it covers.
  std::vector<std::string> projects_changed_since(const ProjectIndex& before) const;
  std::set<std::string> policies_changed_since(const ProjectIndex& before) const;

  const GovernedProject* find(std::string_view project) const;
  // In name order.
  Pointees<std::string, NamedProject> projects() const { return Pointees<std::string, NamedProject>(projects_); }
  Pointees<Place, Policy> policies() const { return Pointees<Place, Policy>(policies_); }
  // The policies here that cover a project, and the names of the projects here that a policy covers. The argument need
  // not be in the index.
  std::vector<const Policy*> policies_covering(const Project& project) const;
  std::vector<std::string> covered_by(const Policy& policy) const;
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
  enum class Order : std::uint8_t { as_given, by_name };
  enum class Owner : std::uint8_t { project, policy };
  using OwnerKey = std::pair<Owner, Place>;

  struct Fault {
    std::vector<Problem> problems;
    bool interrupted;
  };

  // How often each source is needed. Thousands of policies need the same few.
  struct SourceCounts {
    struct Counted {
      SharedSource source;
      int count = 0;
    };
    std::map<std::string, Counted> by_id;

    void add(const SharedSource& source, int change);
    std::vector<Rule> readers() const;
  };

  void apply(ProjectChanges changes, const Settings& settings, Order order);
  void add_project(const Place& place, Project project);
  void remove_project(const std::string& name);
  void add_policy(const Place& place, Policy policy, std::set<std::string>& stale);
  void remove_policy(const std::string& name, std::set<std::string>& stale);
  void enter(const OwnerKey& owner, const std::vector<Problem>& problems, std::span<const Rule> rules);
  void withdraw(const OwnerKey& owner, std::span<const Rule> rules);
  void link(const std::string& name);
  void count_lookups(const GovernedProject& governed, int change);
  void summarise();

  std::shared_ptr<RuleEngine> engine_;
  std::vector<GlobalProject> global_projects_;
  SharedMap<std::string, std::shared_ptr<const Project>> written_;  // without the lists of global projects
  SharedMap<std::string, std::shared_ptr<const NamedProject>> projects_;
  SharedMap<Place, std::shared_ptr<const Policy>> policies_;
  SharedMap<std::pair<std::string, Place>, const Policy*> by_prefix_;  // of each glob that a policy includes
  SharedMap<OwnerKey, Fault> faults_;
  SourceCounts namespace_sources_;    // once for each project and policy
  SourceCounts application_sources_;  // the same
  SourceCounts lookup_sources_;       // once for each project that the lookup's policy covers

  // summarise() makes these of the above.
  std::vector<Problem> problems_;
  ContextSources context_sources_;
  std::vector<SharedSource> cluster_sources_;
  bool interrupted_ = false;
};

}  // namespace projectgate
