#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "cli/command.h"
#include "cli/flags/cluster_flags.h"
#include "cli/flags/customizations_flags.h"
#include "lua/actions/apply.h"
#include "lua/sandbox/runner.h"
#include "lua/scripts/catalog.h"

// What `action` and `health` share: which object, and which scripts.
namespace projectgate::cli {

struct ScriptFlags {
  std::string resource;
  std::string object;  // the same, as a positional argument
  CustomizationsFlags customizations;
  std::string config;
  std::vector<std::string> open_libraries;
  std::string argocd_namespace;
  std::string output = "text";
  ClusterFlags cluster;
};

// All but -n, which `action run` has among its project flags. Call it after adding any positional argument.
void add_script_flags(Command& command, ScriptFlags& flags);

struct ScriptSubject {
  Document object;
  std::optional<lua::ApplyTarget> cluster;  // where the object came from, unless that is a file
  lua::Catalog catalog;
  lua::ScriptOptions options;
};

// For a live object, argocd-cm comes from its cluster unless --config is given.
Result<ScriptSubject> load_subject(const ScriptFlags& flags, const std::string& namespace_name);

}  // namespace projectgate::cli
