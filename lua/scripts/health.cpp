#include "lua/scripts/health.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "base/ranges.h"
#include "lua/scripts/builtin_fields.h"
#include "lua/scripts/go_fields.h"

namespace projectgate::lua {
namespace {

// Argo CD holds a hook with its finalizer until it has read the hook's outcome, so that one is still assessed.
bool is_pending_deletion(const Json& object) {
  return !text_at(object, {"metadata", "deletionTimestamp"}).empty() &&
         !contains(texts_at(object, {"metadata", "finalizers"}), "argocd.argoproj.io/hook-finalizer");
}

}  // namespace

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

Result<std::optional<Health>> health_of(Runner& runner, const Catalog& catalog, const Document& object,
                                        const ScriptOptions& options) {
  if (is_pending_deletion(object.value())) return Health{"Progressing", "Pending deletion"};
  const std::optional<Script> script = find_health_script(catalog, object.value());
  if (!script) return std::nullopt;
  if (script->is_builtin) TRY(located_at(object.where, check_builtin_fields(object.value())));
  return TRY(assess_health(runner, *script, object.value(), options));
}

}  // namespace projectgate::lua
