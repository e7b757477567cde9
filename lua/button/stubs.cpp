#include "lua/button/stubs.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

#include "base/embedded.h"
#include "base/text.h"
#include "lua/sandbox/runner.h"

namespace projectgate::lua {
namespace {

std::string lua_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    const bool is_plain = is_alphanumeric(letter) || has_text("-_. ", static_cast<char>(letter));
    quoted += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03}", letter);
  }
  return quoted + '"';
}

std::string stub_of(std::string_view action) {
  return fmt::format("local action = {}\n{}", lua_quoted(action), embedded::lua_stub().front().text);
}

bool is_stub(const Script& script) {
  return has_text(script.text, R"("action.projectgate.dev/")");
}

// Inside a function that is never called, so none of it runs.
Result<void> check_syntax(Runner& runner, const Script& script) {
  const Script unused{fmt::format("local _ = function(...) {}\nend return {{}}", script.text), script.origin};
  TRY(runner.run(unused, Json::object(), {}, {}));
  return {};
}

// The first call of a library's function or a string's method in `line`, such as "string.len" or ":lower"; or "".
std::string_view library_call_in(std::string_view line) {
  static const std::set<std::string_view> methods = {"byte",  "find",  "format", "gmatch",  "gsub", "len",
                                                     "lower", "match", "rep",    "reverse", "sub",  "upper"};
  const auto is_in_name = [](char letter) { return is_alphanumeric(letter) || letter == '_'; };
  for (std::size_t at = 0; (at = line.find_first_of(".:", at)) != std::string_view::npos; ++at) {
    std::size_t start = at;
    std::size_t end = at + 1;
    while (start > 0 && is_in_name(line[start - 1])) --start;
    while (end < line.size() && is_in_name(line[end])) ++end;
    if (!trim(line.substr(end)).starts_with('(')) continue;
    if (line[at] == ':' && methods.contains(line.substr(at + 1, end - at - 1))) return line.substr(at, end - at);
    if (line[at] == '.' && contains(safe_libraries(), line.substr(start, at - start)))
      return line.substr(start, end - start);
  }
  return {};
}

// Only a run on the right object would show it for certain, so this goes by the text.
void warn_of_libraries(const Script& discovery, std::vector<std::string>& warnings) {
  int number = 0;
  for (const std::string_view line : split(discovery.text, '\n')) {
    ++number;
    const std::string_view call = trim(line).starts_with("--") ? "" : library_call_in(line);
    if (call.empty()) continue;
    warnings.push_back(describe(
        Error{fmt::format("Argo CD runs discovery.lua itself, where `{}` fails and the kind then lists no action; use "
                          "string, math and coroutine only in action.lua",
                          call),
              {discovery.origin, number}}));
  }
}

std::string discovery_of_all(const ActionOverride& actions) {
  const auto offer = [](const auto& named) { return fmt::format("[{}] = {{}}", lua_quoted(named.first)); };
  return fmt::format("return {{{}}}\n", join(actions.definitions, ", ", offer));
}

Result<std::string> stubs_of_kind(Runner& runner, const ActionOverride& actions, std::vector<std::string>& warnings) {
  if (actions.definitions.empty()) return fail_at({actions.discovery.origin}, "it needs definitions beside it");
  TRY(check_syntax(runner, actions.discovery));
  warn_of_libraries(actions.discovery, warnings);
  Json stubs = {{"discovery.lua", actions.discovery.text.empty() ? discovery_of_all(actions) : actions.discovery.text}};
  if (actions.merges_builtins) stubs["mergeBuiltinActions"] = true;
  for (const auto& [name, script] : actions.definitions) {
    if (trim(script.text).empty()) return fail_at({script.origin}, "this definition needs an action.lua");
    if (is_stub(script)) return fail_at({script.origin}, "this is a stub already; give the real scripts");
    TRY(check_syntax(runner, script));
    stubs["definitions"].push_back({{"name", name}, {"action.lua", stub_of(name)}});
  }
  return to_yaml(stubs);
}

}  // namespace

bool is_actions_config_map(const Json& object) {
  return kind_in(object) == "ConfigMap" && name_in(object) == actions_config_map;
}

Result<Stubs> make_stubs(const Document& actions) {
  if (kind_in(actions.value()) != "ConfigMap") {
    return fail_at(actions.where, "this is no ConfigMap; give the ConfigMap {}", actions_config_map);
  }
  std::vector<std::string> warnings;
  const auto warn = [&](std::string message) {
    warnings.push_back(describe(Error{std::move(message), actions.where}));
  };
  if (!is_actions_config_map(actions.value())) {
    warn(fmt::format("metadata.name: the webhook reads only the ConfigMap {}; rename it", actions_config_map));
  }
  Runner runner;
  Json data = Json::object();
  for (const auto& [kind, scripts] : TRY(read_overrides(actions))) {
    if (!scripts.health.text.empty())
      warn(fmt::format("the health script of {} has no effect; move it to argocd-cm", kind));
    if (!scripts.actions) continue;
    if (has_text(kind, '*'))
      return fail_at(actions.where, "Argo CD takes no wildcard for actions; name each kind of {}", kind);
    std::string suffix = kind;
    std::ranges::replace(suffix, '/', '_');
    const ActionOverride of_kind = TRY(*scripts.actions);
    data["resource.customizations.actions." + suffix] = TRY(stubs_of_kind(runner, of_kind, warnings));
  }
  if (data.empty()) {
    return fail_at(actions.where, "data: there is no action; add a key resource.customizations.actions.<group>_<Kind>");
  }
  Json argocd_cm = {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"metadata", {{"name", "argocd-cm"}}}, {"data", data}};
  if (const std::string home = namespace_in(actions.value()); !home.empty()) argocd_cm["metadata"]["namespace"] = home;
  return Stubs{make_document(std::move(argocd_cm), {"argocd-cm"}), std::move(warnings)};
}

void replace_stubs(Overrides& argocd_cm, const std::string& kind,
                   const std::function<Result<Document>()>& read_actions) {
  const auto found = argocd_cm.find(kind);
  if (found == argocd_cm.end() || !found->second.actions || !*found->second.actions) return;
  std::optional<Result<Overrides>> real;
  for (auto& definition : (*found->second.actions)->definitions) {
    Script& script = definition.second;
    if (!is_stub(script)) continue;
    if (!real) real = read_actions().and_then(read_overrides);
    const auto wanted =
        real->and_then([&](const Overrides& all) { return find_real_script(all, kind, definition.first); });
    script =
        wanted ? *wanted : Script{fmt::format("error({}, 0)", lua_quoted(describe(wanted.error()))), script.origin};
  }
}

Result<Script> find_real_script(const Overrides& overrides, const std::string& kind, const std::string& action) {
  if (const auto found = overrides.find(kind); found != overrides.end() && found->second.actions) {
    const ActionOverride actions = TRY(*found->second.actions);
    if (actions.definitions.contains(action)) return actions.definitions.at(action);
  }
  return fail("the ConfigMap {} has no action {} for {}; add it there, or take its stub out of argocd-cm",
              actions_config_map, json_quoted(shortened(action, 100)), kind);
}

}  // namespace projectgate::lua
