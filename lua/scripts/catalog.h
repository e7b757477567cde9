#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json/json.h"
#include "lua/scripts/overrides.h"
#include "lua/scripts/script.h"

namespace projectgate::lua {

// By path in Argo CD's resource_customizations layout, such as "apps/Deployment/actions/restart/action.lua".
using ScriptFiles = std::map<std::string, Script>;

ScriptFiles builtin_scripts();
// Every .lua file below `folder`, with `prefix` put before its path.
Result<ScriptFiles> read_script_folder(const std::string& folder, const std::string& prefix = "");

// Every script that is known. The functions below search it in Argo CD's order.
struct Catalog {
  Overrides overrides;
  ScriptFiles files;
};

// From a resource_customizations folder and an argocd-cm file. Without the first, it has the built-in scripts.
Result<Catalog> load_catalog(const std::string& customizations, const std::string& config);

// "apps/Deployment", or "Pod" in the core group.
std::string kind_key(const Json& object);

// Falls back on the built-in checks, whatever the catalog holds.
std::optional<Script> find_health_script(const Catalog& catalog, const Json& object);
// In order of precedence.
Result<std::vector<Script>> find_discovery_scripts(const Catalog& catalog, const Json& object);
// If there is none, the error lists those that there are.
Result<Script> find_action_script(const Catalog& catalog, const Json& object, const std::string& name);

}  // namespace projectgate::lua
