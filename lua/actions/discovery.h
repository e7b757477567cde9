#pragma once

#include <string>
#include <vector>

#include "lua/sandbox/runner.h"
#include "lua/scripts/catalog.h"

namespace projectgate::lua {

// An action, as a discovery script offers it.
struct OfferedAction {
  std::string name;
  bool disabled = false;
  std::string display_name = {};
  std::string icon_class = {};
  std::vector<std::string> params = {};

  bool operator==(const OfferedAction&) const = default;
};

// `fields` has the form of to_json(); a `name` in it replaces the one given.
Result<OfferedAction> read_offered_action(const std::string& name, const Json& fields);
Json to_json(const OfferedAction& action);

// In name order. The first script to offer a name defines it.
Result<std::vector<OfferedAction>> discover_actions(Runner& runner, const Catalog& catalog, const Json& object,
                                                    const ScriptOptions& options);

}  // namespace projectgate::lua
