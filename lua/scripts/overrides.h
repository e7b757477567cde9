#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/json/document.h"
#include "lua/scripts/script.h"

namespace projectgate::lua {

struct ActionOverride {
  Script discovery;
  std::map<std::string, Script> definitions;
  bool merges_builtins = false;
};

// What argocd-cm says of one kind, or of a glob of kinds.
struct Override {
  Script health;  // no text: none
  // Actions that cannot be read are an error for their own kind only.
  std::optional<Result<ActionOverride>> actions;
};

// By "group/Kind", or "Kind" in the core group.
using Overrides = std::map<std::string, Override>;

// Reads the `resource.customizations` block, then the split keys, which win field by field.
Result<Overrides> read_overrides(const Document& argocd_cm);

}  // namespace projectgate::lua
