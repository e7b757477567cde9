#pragma once

#include <functional>
#include <string>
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

// For a command that runs a kind's actions itself: puts the real scripts in the place of the stubs in `argocd_cm`.
// `read_actions` gives projectgate-actions, and is called only if there is a stub. A script that cannot be had fails
// when it is run, so the kind's other actions still work.
void replace_stubs(Overrides& argocd_cm, const std::string& kind,
                   const std::function<Result<Document>()>& read_actions);

// The script of `action` for a kind such as "apps/Deployment". `overrides` are those of projectgate-actions.
Result<Script> find_real_script(const Overrides& overrides, const std::string& kind, const std::string& action);

}  // namespace projectgate::lua
