#include "lua/scripts/catalog.h"

#include <algorithm>
#include <filesystem>

#include "base/embedded.h"
#include "base/files.h"
#include "base/text.h"
#include "policy/model/glob.h"
#include "policy/request.h"

namespace projectgate::lua {
namespace {

template <typename Map>
const typename Map::mapped_type* find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// Argo CD takes any of the globs that match. The longest is the most specific, and gives the same script each time.
const Script* find_health_override(const Overrides& overrides, const std::string& key) {
  const Script* best = nullptr;
  std::size_t best_size = 0;
  for (const auto& [pattern, candidate] : overrides) {
    if (candidate.health.text.empty()) continue;
    if (pattern == key) return &candidate.health;
    if (pattern.size() > best_size && destination_glob_matches(pattern, key)) {
      best = &candidate.health;
      best_size = pattern.size();
    }
  }
  return best;
}

const Script* find_health_file(const ScriptFiles& files, const std::string& key) {
  const std::string wanted = key + "/health.lua";
  if (const Script* exact = find_in(files, wanted)) return exact;
  for (const auto& [path, script] : files) {
    if (!path.ends_with("/health.lua") || !has_text(path, '_')) continue;
    std::string pattern = path;
    std::ranges::replace(pattern, '_', '*');
    if (destination_glob_matches(pattern, wanted, '/')) return &script;
  }
  return nullptr;
}

// Null if argocd-cm has no actions for the kind.
Result<const ActionOverride*> find_action_override(const Catalog& catalog, const std::string& key) {
  const Override* found = find_in(catalog.overrides, key);
  if (found == nullptr || !found->actions) return nullptr;
  const Result<ActionOverride>& actions = *found->actions;
  if (!actions) return tl::make_unexpected(actions.error());
  return &*actions;
}

}  // namespace

ScriptFiles builtin_scripts() {
  constexpr std::string_view root = "lua/builtin/";
  ScriptFiles files;
  for (const EmbeddedFile& file : embedded::lua_builtins()) {
    const std::string path(file.path.substr(root.size()));
    files[path] = {.text = std::string(file.text), .origin = "<built-in>/" + path, .is_builtin = true};
  }
  return files;
}

Result<ScriptFiles> read_script_folder(const std::string& folder, const std::string& prefix) try {
  ScriptFiles files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".lua" || !entry.is_regular_file()) continue;
    const std::string path = entry.path().string();
    files[prefix + entry.path().lexically_relative(folder).string()] = {TRY(read_file(path)), path};
  }
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  return fail_at({folder}, "cannot read this folder of scripts: {}", error.code().message());
}

Result<Catalog> load_catalog(const std::string& customizations, const std::string& config) {
  Catalog catalog;
  catalog.files = customizations.empty() ? builtin_scripts() : TRY(read_script_folder(customizations));
  if (!config.empty()) catalog.overrides = TRY(read_document(config).and_then(read_overrides));
  return catalog;
}

std::string kind_key(const Json& object) {
  const std::string group(group_of(api_version_in(object)));
  return fmt::format("{}{}{}", group, group.empty() ? "" : "/", kind_in(object));
}

std::optional<Script> find_health_script(const Catalog& catalog, const Json& object) {
  const std::string key = kind_key(object);
  if (const Script* script = find_health_override(catalog.overrides, key)) return *script;
  const Script* file = find_health_file(catalog.files, key);
  // Argo CD has these checks in Go, so no folder of scripts replaces them as a whole.
  static const ScriptFiles builtins = builtin_scripts();
  if (file == nullptr) file = find_health_file(builtins, key);
  if (file == nullptr) return std::nullopt;
  Script script = *file;
  script.opens_all_libraries = true;
  return script;
}

Result<std::vector<Script>> find_discovery_scripts(const Catalog& catalog, const Json& object) {
  const std::string key = kind_key(object);
  std::vector<Script> scripts;
  if (const ActionOverride* actions = TRY(find_action_override(catalog, key))) {
    scripts.push_back(actions->discovery);
    if (!actions->merges_builtins) return scripts;
  }
  if (const Script* file = find_in(catalog.files, key + "/actions/discovery.lua")) scripts.push_back(*file);
  return scripts;
}

Result<Script> find_action_script(const Catalog& catalog, const Json& object, const std::string& name) {
  const std::string key = kind_key(object);
  std::map<std::string, Script> scripts;
  if (const ActionOverride* actions = TRY(find_action_override(catalog, key))) scripts = actions->definitions;
  for (const auto& [path, script] : catalog.files) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    if (path.ends_with("/action.lua") && folder.parent_path() == key + "/actions") {
      scripts.emplace(folder.filename().string(), script);
    }
  }
  if (const Script* script = find_in(scripts, name)) return *script;

  if (scripts.empty()) {
    return fail("{} has no action {}, nor any other; give scripts with --config or --customizations", key,
                json_quoted(name));
  }
  return fail("{} has no action {}; it has {}", key, json_quoted(name),
              join(scripts, ", ", [](const auto& named) { return named.first; }));
}

}  // namespace projectgate::lua
