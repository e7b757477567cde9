#include "lua/scripts/health.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "lua/scripts/go_fields.h"

namespace projectgate::lua {

Result<Health> assess_health(Runner& runner, const Script& script, const Json& object, const ScriptOptions& options) {
  const Json result = TRY(runner.run(script, object, {}, options));
  if (!result.is_null() && !result.is_structured()) {
    return fail_at({script.origin}, "the script returned a {}; return a table with status and message",
                   result.type_name());
  }
  const Json& status = go_field(result, "status");
  const Json& message = go_field(result, "message");
  // Argo CD takes a list, or a field of the wrong type, for an empty table.
  const auto is_text = [](const Json& field) { return field.is_null() || field.is_string(); };
  if (!result.is_object() || result.empty() || !is_text(status) || !is_text(message)) return Health{};

  for (const char* known : {"Healthy", "Progressing", "Degraded", "Suspended", "Missing", "Unknown"}) {
    if (status == known) return Health{known, SecretMask(object).applied_to(text_at(message, {}))};
  }
  return Health{"Unknown", "Lua returned an invalid health status"};
}

}  // namespace projectgate::lua
