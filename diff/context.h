#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "diff/appset/generator_inputs.h"
#include "diff/workspace.h"
#include "kube/client.h"
#include "policy/applications/application.h"
#include "policy/offline/scopes.h"
#include "policy/snapshot.h"

namespace projectgate::diff {

// Whether the caller may "get", "update" or "create" an Application.
using Permissions = std::function<Result<bool>(std::string_view verb, const Application& application)>;

// Every live Application and ApplicationSet, completed.
struct LiveFleet {
  std::vector<Json> objects = {};
  std::optional<ApplicationIndex> index = {};  // of a cluster
  std::vector<std::string> warnings = {};
};

// All that a preview depends on, apart from the proposal.
struct Context {
  RenderOptions render;
  std::string argocd_namespace = "argocd";
  Permissions may;
  Permissions may_on_set = {};  // the same of an ApplicationSet, in the project of its template
  bool full = false;            // the operator's switch
  // The live Application, or null.
  std::function<Result<Json>(const std::string& namespace_name, const std::string& name)> find_live;
  std::function<Result<LiveFleet>()> list_live = {};
  // Set if `find_live` reads a cluster. Without one, a child that it lacks is as its live parent renders it.
  std::optional<kube::Client> cluster;
  std::optional<kube::Client> secret_reader;  // for plugins' references
  std::shared_ptr<const Snapshot> snapshot;   // may be null in a local run
  bool has_inventory_files = false;           // the snapshot's inventory then stands for every destination
  Scopes scopes;
  bool as_written = false;                                  // objects are judged without the API server's defaults
  Actor actor;                                              // see complete_actor()
  std::vector<Cluster> clusters = {GateOptions().cluster};  // those that Argo CD knows
  GeneratorInputs generators = {};
};

}  // namespace projectgate::diff
