#include "diff/appset/git_generator.h"

#include <fnmatch.h>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "policy/model/glob.h"

namespace projectgate::diff {
namespace {

// Adds what says where a folder is, and which file in it was read, if any.
void add_path(Json& parameters, const Json& generator, const std::string& folder, const std::string& file, bool is_go) {
  const std::string basename = fs::path(folder).filename();
  Json names = {{"basename", basename}, {"basenameNormalized", normalized_name(basename)}};
  if (!file.empty()) names.update({{"filename", file}, {"filenameNormalized", normalized_name(file)}});
  const std::string prefix = text_at(generator, {"pathParamPrefix"});
  const auto segments = split(folder, '/');
  if (is_go) {
    names.update({{"path", folder}, {"segments", segments}});
    parameters[prefix.empty() ? "path" : prefix] = prefix.empty() ? names : Json{{"path", names}};
    return;
  }
  const std::string key = prefix.empty() ? "path" : prefix + ".path";
  parameters[key] = folder;
  for (const auto& [name, value] : members_of(names)) parameters[fmt::format("{}.{}", key, name)] = value;
  for (std::size_t i = 0; i < segments.size(); ++i) parameters[fmt::format("{}[{}]", key, i)] = segments[i];
}

// An exclusion wins, wherever it stands in the list.
bool is_chosen(std::span<const Json> items, const std::function<bool(std::size_t)>& matches) {
  bool is_included = false;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!matches(i)) continue;
    if (true_at(items[i], {"exclude"})) return false;
    is_included = true;
  }
  return is_included;
}

Result<ParameterSets> directory_parameters(const Json& generator, const fs::path& root, bool with_hidden, bool is_go,
                                           Tally& tally) {
  const auto items = items_at(generator, {"directories"});
  std::vector<fs::path> folders;
  for (auto entry = fs::recursive_directory_iterator(root); entry != fs::end(entry); ++entry) {
    if (entry->is_symlink() || !entry->is_directory()) continue;
    if (!with_hidden && entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
      continue;
    }
    const std::string folder = entry->path().lexically_relative(root);
    const auto matches = [&](std::size_t i) { return name_glob_matches(text_at(items[i], {"path"}), folder); };
    if (is_chosen(items, matches)) folders.emplace_back(folder);
  }
  std::ranges::sort(folders);
  ParameterSets sets;
  for (const auto& folder : folders) {
    add_path(sets.emplace_back(), generator, folder, "", is_go);
    TRY(tally.add(sets.back()));
  }
  return sets;
}

// The older globbing is that of `git ls-files`: `*` also matches `/`, and a folder stands for all that is in it.
bool pathspec_matches(const std::string& pattern, const std::string& file) {
  if (pattern == "." || file.starts_with(pattern.ends_with('/') ? pattern : pattern + "/")) return true;
  return file == pattern || fnmatch(pattern.c_str(), file.c_str(), 0) == 0;
}

// The newer one, in which only `**` matches `/`.
bool doublestar_matches(std::string pattern, const std::string& file) {
  for (auto at = pattern.find("**"); at != std::string::npos; at = pattern.find("**", at + 1)) {
    const bool starts_segment = at == 0 || pattern[at - 1] == '/';
    if (starts_segment && pattern.compare(at, 3, "**/") == 0) {
      pattern.replace(at, 3, "{**/,}");
      at += 4;
    } else if (!starts_segment || at + 2 < pattern.size()) {
      pattern.erase(at, 1);
    }
  }
  return destination_glob_matches(pattern, file, '/');
}

// `git ls-files` does not look into them.
std::vector<std::string> submodule_folders(const fs::path& root) {
  std::vector<std::string> folders;
  const std::string text = read_file(root / ".gitmodules").value_or("");
  for (const auto line : split(text, '\n')) {
    const auto setting = split(line, '=');
    if (setting.size() == 2 && trim(setting[0]) == "path") folders.push_back(std::string(trim(setting[1])) + "/");
  }
  return folders;
}

Result<std::vector<std::string>> chosen_files(const Json& generator, const fs::path& root, bool new_globbing) {
  const auto items = items_at(generator, {"files"});
  std::vector<std::string> patterns;
  for (const Json& item : items) {
    std::string pattern = text_at(item, {"path"});
    if (new_globbing) pattern.erase(0, pattern.find_first_not_of('/'));
    pattern = fs::path(pattern.empty() ? "." : pattern).lexically_normal();
    if (pattern.starts_with('/') || (pattern + "/").starts_with("../") || has_text(pattern, '\0')) {
      return fail("files[{}].path does not stay inside the repository", patterns.size());
    }
    if (pattern.starts_with(':') && !new_globbing) {
      return fail("files[{}].path starts with ':'; git's pathspec magic is not supported", patterns.size());
    }
    patterns.push_back(std::move(pattern));
  }
  const auto submodules = new_globbing ? std::vector<std::string>() : submodule_folders(root);
  auto files = files_in(root, true);
  std::erase_if(files, [&](const std::string& file) {
    const auto matches = [&](std::size_t i) {
      return new_globbing ? doublestar_matches(patterns[i], file) : pathspec_matches(patterns[i], file);
    };
    const auto holds_file = [&](const std::string& folder) { return file.starts_with(folder); };
    return !is_chosen(items, matches) || std::ranges::any_of(submodules, holds_file);
  });
  std::ranges::sort(files);
  return files;
}

Result<Json> objects_in_file(const fs::path& root, const std::string& file) {
  const fs::path real = TRY(resolve_inside(root, root, file));
  if (fs::file_size(real) > generator_file_limit) {
    return fail("{} is larger than the limit of {} MiB for a generator's file", json_quoted(file),
                generator_file_limit / limits::mib);
  }
  const auto documents = parse_documents(TRY(read_file(real)), file, {.expand_lists = false});
  // The parser's message may quote the text.
  if (!documents) return fail("{}, line {}: not valid YAML or JSON", json_quoted(file), documents.error().where.line);
  Json objects = documents->empty() ? Json() : documents->front().value();
  if (!objects.is_array()) objects = Json::array({objects});
  for (Json& object : objects) {
    if (object.is_null()) object = Json::object();
    if (!object.is_object()) return fail("{} must hold a map, or a list of maps", json_quoted(file));
  }
  return objects;
}

// What flattening would make of it, which repeats each key for all that is below it.
std::size_t flat_weight(const Json& value, std::size_t key_size) {
  if (!value.is_structured()) return key_size + weight_of(value);
  std::size_t weight = 0;
  for (const auto& member : value.items()) weight += flat_weight(member.value(), key_size + member.key().size() + 1);
  return weight;
}

}  // namespace

Result<ParameterSets> git_parameters(const Json& generator, const Checkout& checkout, GitGeneratorSettings settings,
                                     bool is_go, Tally& tally) {
  if (!items_at(generator, {"directories"}).empty()) {
    return directory_parameters(generator, checkout.root, settings.hidden_directories, is_go, tally);
  }
  ParameterSets sets;
  for (const auto& name : TRY(chosen_files(generator, checkout.root, settings.new_globbing))) {
    const fs::path file = name;
    for (Json& object : TRY(objects_in_file(checkout.root, file))) {
      TRY(tally.add(1, std::max(weight_of(object), flat_weight(object, 0))));
      sets.push_back(is_go ? std::move(object) : Json(flattened(object)));
      add_path(sets.back(), generator, file.has_parent_path() ? file.parent_path() : ".", file.filename(), is_go);
    }
  }
  return sets;
}

}  // namespace projectgate::diff
