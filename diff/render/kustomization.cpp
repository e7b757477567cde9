#include "diff/render/kustomization.h"

#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "diff/application_fields.h"

namespace projectgate::diff {
namespace {

constexpr std::string_view keys_of_bases[] = {"resources", "bases", "components"};
// Each item is a base, a file of plugin configurations, or such a configuration in line.
constexpr std::string_view keys_of_plugins[] = {"generators", "transformers", "validators"};
// In a kustomization or a built-in plugin's configuration, and in the items of the keys below.
constexpr std::string_view keys_of_files[] = {"crds",
                                              "configurations",
                                              "patchesstrategicmerge",
                                              "path",
                                              "paths",
                                              "files",
                                              "envs",
                                              "env",
                                              "targetfilepath",
                                              "repo",
                                              "chartrepourl",
                                              "charthome",
                                              "valuesfile",
                                              "additionalvaluesfiles"};
constexpr std::string_view keys_of_holders[] = {
    "patches", "patchesjson6902", "replacements", "configmapgenerator",         "secretgenerator",
    "openapi", "helmcharts",      "helmglobals",  "helmchartinflationgenerator"};

// kustomize hands these to helm as arguments, as parts of a path, or as the folder of its plugins.
bool is_unchecked_helm_setting(const std::string& key, const std::string& text) {
  constexpr std::string_view never_checked[] = {"confighome", "helmhome",     "helmbin",
                                                "extraargs",  "nametemplate", "values"};
  constexpr std::string_view plain_words[] = {"name", "chartname", "releasename", "version", "chartversion"};
  if (contains(never_checked, key)) return !text.empty();
  return contains(plain_words, key) && (text.starts_with('-') || text.starts_with('/') || has_text(text, ".."));
}

// Some keys take an object's text in place of a path. Text that only looks like one may still be a path.
bool is_inline_object(const std::string& text) {
  if (text.find_first_of("\n{") == std::string::npos) return false;
  const auto documents = parse_documents(text, "");
  return documents && !documents->empty() && !kind_in(documents->front().value()).empty() &&
         !name_in(documents->front().value()).empty();
}

// kustomize also takes "git@host:org/repo" and "github.com/org/repo" for a repository.
bool is_remote_base(std::string_view reference) {
  const std::string text = lower_case(reference);
  const auto first_separator = text.find_first_of(":/");
  return text.starts_with("github.com") || text.starts_with("git::") ||
         (first_separator != std::string::npos && text.find('@') < first_separator);
}

// Without the folder and the revision, so that a newer version of a base is the same remote.
std::string repository_of_base(std::string url) {
  if (url.starts_with("git::")) url.erase(0, 5);
  if (url.starts_with("github.com/")) url.insert(0, "https://");
  url = url.substr(0, url.find('?'));
  const auto scheme_end = url.find("://");
  url = url.substr(0, url.find("//", scheme_end == std::string::npos ? 0 : scheme_end + 3));
  return !has_text(url, ".git/") ? url : url.substr(0, url.find(".git/") + 4);
}

class ReferenceWalk {
 public:
  explicit ReferenceWalk(const fs::path& root) : root_(root) {}

  Result<References> run(const fs::path& start, const Json& additions) {
    TRY(check_object(additions, start, false));
    pending_.push_back(start);
    while (!pending_.empty()) {
      const fs::path folder = std::move(pending_.back());
      pending_.pop_back();
      const auto file = find_kustomization(folder);
      if (file && visited_.insert(folder).second) TRY(check_file(*file, folder, false));
    }
    return std::move(found_);
  }

 private:
  Result<void> check_file(const fs::path& file, const fs::path& folder, bool of_plugins) {
    for (const auto& document : TRY(parse_documents(TRY(read_file(file)), file.lexically_relative(root_)))) {
      TRY(check_object(document.value(), folder, of_plugins));
    }
    return {};
  }

  Result<void> check_object(const Json& object, const fs::path& folder, bool nested) {
    for (const auto& [name, value] : members_of(object)) {
      const std::string key = folded_key(name);
      const auto items = value.is_array() ? items_at(value, {}) : std::span(&value, 1);
      for (const auto& item : items) {
        const std::string text = text_at(item, {});
        if (nested && is_unchecked_helm_setting(key, text)) found_.is_complete = false;
        if (item.is_object() && contains(keys_of_holders, key)) {
          TRY(check_object(item, folder, true));
        } else if (contains(keys_of_files, key) || (item.is_string() && key == "patches")) {
          if ((key == "paths" || key.starts_with("patches")) && is_inline_object(text)) continue;
          // A generator's file may be written "key=path".
          const fs::path path = TRY(check_reference(key == "files" ? text.substr(text.find('=') + 1) : text, folder));
          if (path.empty() && key != "repo" && key != "chartrepourl") found_.has_remote_files = true;
          if (key == "env" || key == "envs") found_.env_files.insert(path);
        } else if (!nested && (contains(keys_of_bases, key) || contains(keys_of_plugins, key))) {
          TRY(check_base(text, folder, contains(keys_of_plugins, key)));
        }
      }
    }
    return {};
  }

  Result<void> check_base(const std::string& reference, const fs::path& folder, bool of_plugins) {
    // kustomize may run as a plugin what we cannot read, so that must not pass for a path.
    if (of_plugins && reference.find_first_of("\n{") != std::string::npos) {
      TRY(parse_documents(reference, "a plugin in the kustomization"));
    }
    if (of_plugins && is_inline_object(reference)) {
      for (const auto& document : TRY(parse_documents(reference, "a plugin in the kustomization"))) {
        TRY(check_object(document.value(), folder, true));
      }
      return {};
    }
    if (is_remote_base(reference) || has_text(reference, "://")) {
      found_.remotes.push_back(reference);
      found_.has_remote_files = true;
      found_.is_complete = false;
      return {};
    }
    const fs::path path = TRY(check_reference(reference, folder));
    // Plugins' settings that are themselves built by kustomize could come out as anything.
    if (of_plugins && fs::is_directory(path)) found_.is_complete = false;
    if (fs::is_directory(path)) pending_.push_back(path);
    return of_plugins && fs::is_regular_file(path) ? check_file(path, folder, true) : Result<void>();
  }

  // The local path, or an empty one for a URL.
  Result<fs::path> check_reference(const std::string& reference, const fs::path& folder) {
    if (has_text(reference, "://")) {
      found_.remotes.push_back(reference);
      return fs::path();
    }
    found_.paths.insert(folder / reference);
    return resolve_inside(root_, folder, reference);
  }

  const fs::path& root_;
  std::vector<fs::path> pending_;
  std::set<fs::path> visited_;
  References found_;
};

}  // namespace

std::optional<fs::path> find_kustomization(const fs::path& folder) {
  for (const char* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (fs::is_regular_file(folder / name)) return folder / name;
  }
  return std::nullopt;
}

Result<References> follow_references(const fs::path& root, const fs::path& folder, const Json& additions) {
  return ReferenceWalk(root).run(folder, additions);
}

Result<void> admit_remotes(const References& references, Reach& reach) {
  for (const std::string& remote : references.remotes) {
    // A server may decode "%2e%2e", and so give out another repository than the one admitted.
    TRY(check_url(remote.substr(0, remote.find('?'))));
    if (has_text(remote, "/..")) return fail("{} has a \"..\" in it", json_quoted(remote));
    TRY(reach.admit(repository_of_base(remote)));
  }
  return {};
}

}  // namespace projectgate::diff
