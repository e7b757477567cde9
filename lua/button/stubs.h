#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "lua/scripts/overrides.h"

// The stubs that stand in argocd-cm for the actions of projectgate-actions.
namespace projectgate::lua {

constexpr const char* actions_config_map = "projectgate-actions";

bool is_actions_config_map(const Json& object);

struct Stubs {
  Document argocd_cm;  // holds only the keys for these actions
  std::vector<std::string> warnings = {};
};

// Fails if `actions` has no action, or a script that does not compile.
Result<Stubs> make_stubs(const Document& actions);

// Whether `script` hands the action of this name to projectgate.
bool is_stub_of(const Script& script, std::string_view action);

// The script of `action` for a kind such as "apps/Deployment". `overrides` are those of projectgate-actions.
Result<Script> find_real_script(const Overrides& overrides, const std::string& kind, const std::string& action);

}  // namespace projectgate::lua
