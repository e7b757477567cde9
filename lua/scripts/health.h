#pragma once

#include <optional>
#include <string>

#include "lua/sandbox/runner.h"
#include "lua/scripts/catalog.h"

namespace projectgate::lua {

// Both are empty if the script has no opinion.
struct Health {
  std::string status;  // Healthy, Progressing, Degraded, Suspended, Missing or Unknown
  std::string message;

  bool operator==(const Health&) const = default;
};

// The script's opinion alone.
Result<Health> assess_health(Runner& runner, const Script& script, const Json& object, const ScriptOptions& options);

// What Argo CD shows for the object. Nothing if its kind has no check.
Result<std::optional<Health>> health_of(Runner& runner, const Catalog& catalog, const Document& object,
                                        const ScriptOptions& options);

}  // namespace projectgate::lua
