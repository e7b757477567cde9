#include "lua/actions/discovery.h"

#include <nlohmann/json.hpp>

#include "base/compare/secret_mask.h"
#include "lua/scripts/go_fields.h"

namespace projectgate::lua {

Result<OfferedAction> read_offered_action(const std::string& name, const Json& fields) {
  if (!fields.is_structured()) return fail("action {} must be a table, such as {{}}", json_quoted(name));
  using Type = Json::value_t;
  static constexpr std::array<std::pair<const char*, Type>, 5> types = {{{"name", Type::string},
                                                                         {"disabled", Type::boolean},
                                                                         {"displayName", Type::string},
                                                                         {"iconClass", Type::string},
                                                                         {"params", Type::array}}};
  for (const auto& [key, type] : types) {
    const Json& field = go_field(fields, key);
    if (field.is_null() || field.type() == type) continue;
    return fail("{} of action {} must be of type {}, not {}", key, json_quoted(name), Json(type).type_name(),
                field.type_name());
  }

  OfferedAction action{.name = go_field(fields, "name").is_null() ? name : go_text(fields, "name"),
                       .disabled = true_at(go_field(fields, "disabled"), {}),
                       .display_name = go_text(fields, "displayName"),
                       .icon_class = go_text(fields, "iconClass")};
  for (const Json& param : items_at(go_field(fields, "params"), {})) {
    if (!param.is_object()) return fail("each param of action {} must be a table with a name", json_quoted(name));
    action.params.push_back(go_text(param, "name"));
  }
  return action;
}

Json to_json(const OfferedAction& action) {
  Json params = Json::array();
  for (const std::string& name : action.params) params.push_back({{"name", name}});
  return {{"name", action.name},
          {"disabled", action.disabled},
          {"displayName", action.display_name},
          {"iconClass", action.icon_class},
          {"params", params}};
}

Result<std::vector<OfferedAction>> discover_actions(Runner& runner, const Catalog& catalog, const Json& object,
                                                    const ScriptOptions& options) {
  std::map<std::string, OfferedAction> by_name;
  for (const Script& script : TRY(find_discovery_scripts(catalog, object))) {
    const Json offers = TRY(runner.run(script, object, {}, options));
    if (offers.is_array() && offers.empty()) continue;
    if (!offers.is_object()) return fail_at({script.origin}, "the script must return a table of actions by name");
    for (const auto& [name, fields] : members_of(offers)) {
      if (by_name.contains(name)) continue;
      OfferedAction action = TRY(located_at({script.origin}, read_offered_action(name, fields)));
      action.display_name = SecretMask(object).applied_to(action.display_name);
      by_name.emplace(name, std::move(action));
    }
  }
  std::vector<OfferedAction> actions;
  actions.reserve(by_name.size());
  for (auto& [name, action] : by_name) actions.push_back(std::move(action));
  return actions;
}

}  // namespace projectgate::lua
