#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "policy/applications/application_index.h"
#include "policy/context/inventory.h"
#include "policy/defaults/defaults.h"
#include "policy/model/gate_options.h"
#include "policy/model/project_index.h"
#include "policy/model/settings.h"
#include "policy/offline/scopes.h"

namespace projectgate {

// All that a verdict depends on, apart from the request. Never changed once shared: a new one replaces it.
struct Snapshot {
  std::shared_ptr<const ProjectIndex> projects;
  ApplicationIndex applications;
  Settings settings;
  GateOptions options;
  // What lookups and $namespaceObject read, and what $application does. In a cluster these follow their own watches.
  // Without one, a rule that reads it is an error.
  std::shared_ptr<const Inventory> inventory = {};
  std::shared_ptr<const Inventory> application_objects = {};
  // Offline only, where no API server says which kinds are namespaced, or gives defaults: the CRDs among the policy
  // files.
  std::shared_ptr<const Scopes> scopes = {};
  Defaults defaults = {};
  // The documents that a cluster would not read, since they are outside Argo CD's namespace.
  std::vector<Error> misplaced = {};
};

// For a cluster, where one edit must not cost a load of everything.
struct Revision {
  const ProjectIndex& base;  // see ProjectIndex::revised()
  std::vector<std::string> removed_projects = {};
  std::vector<std::string> removed_policies = {};
};

// The one loader. Reads the AppProjects, ProjectPolicies, Applications and argocd-cm among `documents`, and passes over
// the rest. An empty `options.argocd_namespace` means that of the AppProjects. A document that names no namespace
// loads. An unusable project or policy is no error here: see ProjectIndex::problems().
// With a `revision`, `documents` need not hold the AppProjects and ProjectPolicies that are the same as in its base.
Result<Snapshot> make_snapshot(std::span<const Document> documents, GateOptions options,
                               std::shared_ptr<RuleEngine> engine, const Revision* revision = nullptr);

// The Applications among `documents`, for Snapshot::application_objects.
Result<std::shared_ptr<const Inventory>> applications_among(std::span<const Document> documents,
                                                            const Snapshot& snapshot);

// The snapshot of files and folders. Fails, naming each, if any project or policy in them has a problem.
Result<Snapshot> load_snapshot(std::span<const std::string> paths, GateOptions options,
                               std::shared_ptr<RuleEngine> engine);

}  // namespace projectgate
