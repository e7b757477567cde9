#pragma once

#include <string>

#include "lua/sandbox/runner.h"

namespace projectgate::lua {

// Both are empty if the script has no opinion.
struct Health {
  std::string status;  // Healthy, Progressing, Degraded, Suspended, Missing or Unknown
  std::string message;

  bool operator==(const Health&) const = default;
};

Result<Health> assess_health(Runner& runner, const Script& script, const Json& object, const ScriptOptions& options);

}  // namespace projectgate::lua
