#include "lua/button/press.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "lua/actions/gate.h"
#include "lua/actions/merge_patch.h"
#include "lua/button/stubs.h"
#include "lua/scripts/catalog.h"

namespace projectgate::lua {
namespace {

constexpr std::string_view way_around = "run it with `projectgate action run --apply`";

Result<Json> changed_by(std::span<const Output> outputs, const Json& source, const Settings& settings) {
  for (const Output& output : outputs) {
    if (output.kind == Output::Kind::patch) continue;
    return fail("it would create an object, and from Argo CD's button it can only change its own; {}", way_around);
  }
  // No rules here: the API server sends the result to the gate.
  const ActionGate gate{.requests = {.applies_defaults = false}, .settings = settings};
  const std::vector<Write> writes = TRY(gate_outputs(gate, source, outputs));
  for (const Write& write : writes) {
    if (!write.allowed) return fail("{}", write.findings.front().message);
  }
  const Json& changed = writes.empty() ? source : *writes.back().after;
  if (value_at(changed, {"status"}) != value_at(source, {"status"})) {
    return fail("it would change status, which it cannot do from Argo CD's button; {}", way_around);
  }
  return changed;
}

// The changes go on top of what was sent, which keeps those of other mutating webhooks.
Json patch_with(const Json& changes, const Request& request, const Json& source) {
  const Json sent = request.object.to_json();
  Json result = sent;
  result.merge_patch(changes);
  // The API server has already noted who owns the marks.
  if (const Json& owners = value_at(source, {"metadata", "managedFields"}); owners.is_array()) {
    result.merge_patch({{"metadata", {{"managedFields", owners}}}});
  }
  return Json::diff(sent, without_marks(std::move(result)));
}

}  // namespace

Result<Json> patch_for_press(const Request& request, const Press& press, const Document& actions,
                             const Libraries& libraries, const Settings& settings) {
  const Json source = request.old_object.to_json();
  const Script script = TRY(find_real_script(TRY(read_overrides(actions)), kind_key(source), press.action));
  Runner runner;
  const Result<Json> changed =
      run_action(runner, script, source, press.params, {.libraries = libraries}).and_then([&](const auto& outputs) {
        return located_at({script.origin}, changed_by(outputs, source, settings));
      });
  if (!changed) return fail_at(changed.error().where, "{}", SecretMask(source).applied_to(changed.error().message));
  return patch_with(merge_patch_between(source, *changed), request, source);
}

Json patch_for_status(const Request& request) {
  return patch_with(Json::object(), request, request.old_object.to_json());
}

}  // namespace projectgate::lua
