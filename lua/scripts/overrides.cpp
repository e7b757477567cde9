#include "lua/scripts/overrides.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "lua/scripts/go_fields.h"

namespace projectgate::lua {
namespace {

constexpr std::string_view block_key = "resource.customizations";

Result<ActionOverride> read_action_override(const std::string& yaml, const std::string& origin) {
  const Json actions = TRY(parse_yaml(yaml, origin));
  const Json& definitions = go_field(actions, "definitions");
  const Json& merge = go_field(actions, "mergeBuiltinActions");
  if (!actions.is_object()) return fail_at({origin}, "must be a map with discovery.lua and definitions");
  if (!definitions.is_null() && !definitions.is_array()) return fail_at({origin}, "definitions must be a list");
  if (!merge.is_null() && !merge.is_boolean()) return fail_at({origin}, "mergeBuiltinActions must be true or false");

  ActionOverride result{.discovery = {go_text(actions, "discovery.lua"), origin + "[discovery.lua]"},
                        .merges_builtins = true_at(merge, {})};
  for (const Json& definition : items_at(definitions, {})) {
    const std::string name = go_text(definition, "name");
    if (name.empty()) return fail_at({origin}, "each of the definitions needs a name and an action.lua");
    result.definitions.emplace(name, Script{go_text(definition, "action.lua"), fmt::format("{}[{}]", origin, name)});
  }
  return result;
}

void set_actions(Override& target, const std::string& yaml, const std::string& origin) {
  target.actions = yaml.empty() ? std::nullopt : std::optional(read_action_override(yaml, origin));
}

Result<Overrides> read_block(const std::string& yaml, const std::string& origin) {
  const Json block = TRY(parse_yaml(yaml, origin));
  Overrides overrides;
  if (block.is_null()) return overrides;
  if (!block.is_object()) return fail_at({origin}, "must be a map from group/Kind to its customizations");
  for (const auto& [kind, fields] : members_of(block)) {
    const std::string kind_origin = fmt::format("{}[{}]", origin, kind);
    if (go_field(fields, "actions").is_structured()) {
      return fail_at({kind_origin}, "actions must be a string of YAML: write `actions: |`");
    }
    Override& target = overrides[kind];
    target.health = {go_text(fields, "health.lua"), kind_origin + "[health.lua]",
                     true_at(go_field(fields, "health.lua.useOpenLibs"), {})};
    set_actions(target, go_text(fields, "actions"), kind_origin);
  }
  return overrides;
}

// Go's strconv.ParseBool.
Result<bool> parse_go_bool(std::string_view text, const std::string& origin) {
  for (const std::string_view word : {"1", "t", "T", "true", "True", "TRUE"}) {
    if (text == word) return true;
  }
  for (const std::string_view word : {"0", "f", "F", "false", "False", "FALSE"}) {
    if (text == word) return false;
  }
  return fail_at({origin}, R"(must be "true" or "false")");
}

// `suffix` is "<type>.<group>_<Kind>".
Result<void> read_split_key(std::string_view suffix, const std::string& text, const std::string& origin,
                            Overrides& overrides) {
  const std::size_t dot = suffix.find('.');
  if (dot == std::string_view::npos) return {};
  const std::string_view type = suffix.substr(0, dot);
  std::string kind(suffix.substr(dot + 1));
  if (kind.empty() || std::ranges::count(kind, '_') > 1) {
    return fail_at({origin}, "the key must end in <group>_<Kind>, or in <Kind> for the core group");
  }
  std::ranges::replace(kind, '_', '/');
  Override& target = overrides[kind == "all" ? "*/*" : kind];

  if (type == "health") {
    target.health = {text, origin, target.health.opens_all_libraries};
  } else if (type == "useOpenLibs") {
    target.health.opens_all_libraries = TRY(parse_go_bool(text, origin));
  } else if (type == "actions") {
    set_actions(target, text, origin);
  } else if (type != "ignoreDifferences" && type != "ignoreResourceUpdates" && type != "knownTypeFields") {
    return fail_at({origin}, "Argo CD has no customization called {}; for scripts, use health, useOpenLibs or actions",
                   json_quoted(type));
  }
  return {};
}

}  // namespace

Result<Overrides> read_overrides(const Document& argocd_cm) {
  if (kind_in(argocd_cm.value()) != "ConfigMap") {
    return fail_at(argocd_cm.where, "this is no ConfigMap; give Argo CD's argocd-cm");
  }
  const Json& data = value_at(argocd_cm.value(), {"data"});
  Overrides overrides;
  // Keys come in sorted order, so the block is read before the split keys.
  for (const auto& [key, value] : members_of(data)) {
    if (!key.starts_with(block_key)) continue;
    const std::string origin = fmt::format("{}[{}]", argocd_cm.where.file, key);
    if (value.is_structured()) return fail_at({origin}, "must be a string: put `|` after the key");
    const std::string text = go_text(data, key);
    if (key == block_key) {
      overrides = TRY(read_block(text, origin));
    } else if (key[block_key.size()] == '.') {
      TRY(read_split_key(std::string_view(key).substr(block_key.size() + 1), text, origin, overrides));
    }
  }
  return overrides;
}

}  // namespace projectgate::lua
