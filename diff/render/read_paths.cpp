#include "diff/render/read_paths.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/fetch/helm_repository.h"
#include "diff/render/jsonnet.h"
#include "diff/render/kustomization.h"
#include "diff/render/plugin.h"
#include "diff/render/source_settings.h"

namespace projectgate::diff {
namespace {

constexpr int link_depth_limit = 40;

bool names_revision(std::string_view text) {
  return has_text(text, "ARGOCD_APP_REVISION") || has_text(text, "ARGOCD_APP_SOURCE_TARGET_REVISION");
}

std::vector<std::string> helm_inputs(const Json& source) {
  std::vector<std::string> inputs = texts_at(source, {"helm", "valueFiles"});
  for (const Json& parameter : items_at(source, {"helm", "fileParameters"})) {
    inputs.push_back(text_at(parameter, {"path"}));
  }
  return inputs;
}

// Any error means that what is read cannot be told.
class ReadPathFinder {
 public:
  ReadPathFinder(const RenderOptions& options, const Json& application, const fs::path& root, std::string instance)
      : options_(options), application_(application), root_(root), instance_(std::move(instance)) {}

  Result<ReadPaths> find(const Json& written) {
    if (is_packaged_chart(written)) return fail("not a git repository");
    if (!is_only_a_ref(application_, written)) TRY(add_source(written));
    if (const std::string ref = text_at(written, {"ref"}); !ref.empty()) {
      for (const Json& user : sources_of(application_)) TRY(add_ref_files(written, "$" + ref, user));
    }
    return std::move(paths_);
  }

 private:
  Result<fs::path> folder_of(const Json& source) const {
    const std::string path = text_at(source, {"path"});
    return resolve_inside(root_, root_, path.empty() ? "." : path);
  }

  // The revision is left out: what names it is refused before.
  Variables variables_of(const Json& source) const { return build_variables(application_, instance_, source, ""); }

  Result<void> add_source(const Json& written) {
    const fs::path folder = TRY(folder_of(written));
    TRY(add(root_ / text_at(written, {"path"})));
    const Json source = TRY(with_overrides(written, instance_, folder));
    if (names_revision(to_text(source))) return fail("it depends on the revision");
    const std::string type = TRY(explicit_type(source));
    if (type == "plugin" || (type.empty() && may_be_discovered(options_.plugins, folder))) return fail("a plugin");

    const BuiltinRenderer renderer = builtin_renderer(type, folder);
    if (renderer == BuiltinRenderer::helm) return add_helm(source, folder);
    if (renderer == BuiltinRenderer::kustomize) return add_kustomize(source, folder);
    return add_jsonnet(source, folder);
  }

  Result<void> add_helm(const Json& source, const fs::path& folder) {
    for (const std::string& input : helm_inputs(source)) {
      if (!is_in_ref(input)) TRY(add_helm_input(substitute(input, variables_of(source)), folder));
    }
    std::set<fs::path> seen = {folder};
    for (std::vector<fs::path> charts = {folder}; !charts.empty();) {
      const fs::path chart = std::move(charts.back());
      charts.pop_back();
      for (const std::string& repository : TRY(declared_repositories(chart))) {
        if (!repository.starts_with("file://")) continue;
        const fs::path dependency = TRY(resolve_inside(root_, chart, repository.substr(7)));
        TRY(add(chart / repository.substr(7)));
        if (seen.insert(dependency).second) charts.push_back(dependency);
      }
    }
    return {};
  }

  bool is_in_ref(const std::string& input) const {
    return std::ranges::any_of(sources_of(application_),
                               [first = input.substr(0, input.find('/'))](const Json& source) {
                                 return first.size() > 1 && first == "$" + text_at(source, {"ref"});
                               });
  }

  Result<void> add_helm_input(const std::string& path, const fs::path& folder) {
    if (has_text(path, "://")) return fail("a URL may serve this very repository");
    const fs::path given = path;
    const fs::path full = (given.is_absolute() ? root_ : folder) / given.relative_path();
    // Of a glob, the folder before its first wildcard.
    fs::path fixed = root_;
    for (const fs::path& step : full.lexically_normal().lexically_relative(root_)) {
      if (step.string().find_first_of("*?[{\\") != std::string::npos) return add(fixed);
      fixed /= step;
    }
    return add(full);
  }

  Result<void> add_ref_files(const Json& lender, const std::string& prefix, const Json& written) {
    if (is_only_a_ref(application_, written)) return {};
    Json user = written;
    if (!is_packaged_chart(written)) {
      for (const char* key : {"repoURL", "targetRevision"}) {
        if (text_at(written, {key}) != text_at(lender, {key})) return fail("its .argocd-source.yaml is out of sight");
      }
      user = TRY(with_overrides(written, instance_, TRY(folder_of(written))));
    }
    for (const std::string& input : helm_inputs(user)) {
      if (input.substr(0, input.find('/')) != prefix) continue;
      if (names_revision(input)) return fail("it depends on the revision");
      TRY(add_helm_input(substitute("/" + input.substr(prefix.size()), variables_of(user)), root_));
    }
    return {};
  }

  Result<void> add_kustomize(const Json& source, const fs::path& folder) {
    if (options_.kustomize.may_run_programs()) return fail("a kustomize plugin");
    const Json& settings = value_at(source, {"kustomize"});
    const Json additions = {{"components", value_at(settings, {"components"})},
                            {"patches", value_at(settings, {"patches"})}};
    const References references = TRY(follow_references(root_, folder, additions));
    if (references.has_remote_files || !references.is_complete) return fail("not all of it can be followed");
    for (const fs::path& path : references.paths) TRY(add(path));
    // In an env file, older versions of kustomize give a name with no value that of the environment.
    for (const fs::path& file : references.env_files) {
      if (fs::is_regular_file(file) && names_revision(TRY(read_file(file)))) return fail("it depends on the revision");
    }
    return {};
  }

  Result<void> add_jsonnet(const Json& source, const fs::path& folder) {
    for (const fs::path library : texts_at(source, {"directory", "jsonnet", "libs"})) {
      TRY(follow(root_, library.relative_path(), 0));
    }
    std::vector<std::string> files = selected_files(source, folder);
    std::erase_if(files, [](const std::string& file) { return !file.ends_with(".jsonnet"); });
    const ImportWalk walk = TRY(walk_imports(source, variables_of(source), root_, folder, files));
    for (const fs::path& path : walk.tried()) TRY(add(path));
    return {};
  }

  // `path` is the root's, followed by steps as someone spelt them. Programs read ".." before links, or after them.
  Result<void> add(const fs::path& path) {
    std::vector<fs::path> pending = {path, path.lexically_normal()};
    while (!pending.empty()) {
      const fs::path next = std::move(pending.back());
      pending.pop_back();
      const auto [in_root, rest] = std::mismatch(root_.begin(), root_.end(), next.begin(), next.end());
      if (in_root != root_.end()) return fail("outside the repository");
      fs::path relative;
      std::for_each(rest, next.end(), [&](const fs::path& step) { relative /= step; });
      const fs::path target = TRY(follow(root_, relative, 0));
      if (!paths_.trees.insert(name_of(target)).second || !fs::is_directory(target)) continue;
      for (const auto& entry : fs::recursive_directory_iterator(target)) {
        if (entry.is_symlink()) pending.push_back(entry.path());
      }
    }
    return {};
  }

  // Where `path` leads from `at`. Notes each step, those within links too.
  Result<fs::path> follow(fs::path at, const fs::path& path, int depth) {
    if (path.is_absolute() || depth > link_depth_limit) return fail("a link that cannot be followed");
    for (const fs::path& step : path) {
      if (step.empty() || step == ".") continue;
      if (step == "..") {
        if (at == root_) return fail("outside the repository");
        at = at.parent_path();
        continue;
      }
      at /= step;
      paths_.steps.insert(name_of(at));
      if (fs::is_symlink(at)) at = TRY(follow(at.parent_path(), fs::read_symlink(at), depth + 1));
    }
    return at;
  }

  std::string name_of(const fs::path& path) const {
    return path == root_ ? "" : path.lexically_relative(root_).string();
  }

  const RenderOptions& options_;
  const Json& application_;
  const fs::path& root_;
  std::string instance_;
  ReadPaths paths_;
};

}  // namespace

bool ReadPaths::is_touched_by(std::span<const std::string> changed) const {
  return anything || std::ranges::any_of(changed, [&](const std::string& path) {
           const fs::path file = path;
           // These decide what a checkout holds.
           if (file.filename() == ".gitattributes" || file.filename() == ".gitmodules") return true;
           if (steps.contains(path) || trees.contains("")) return true;
           for (fs::path tree = file; tree.has_relative_path(); tree = tree.parent_path()) {
             if (trees.contains(tree)) return true;
           }
           return false;
         });
}

ReadPaths read_paths(const RenderOptions& options, const Json& application, std::size_t index, const Checkout& checkout,
                     const std::string& argocd_namespace) {
  if (!check_spec(application) || index >= sources_of(application).size()) return {.anything = true};
  try {
    ReadPathFinder finder(options, application, checkout.root, instance_of(application, argocd_namespace));
    return finder.find(sources_of(application)[index]).value_or(ReadPaths{.anything = true});
  } catch (const fs::filesystem_error&) {
    return {.anything = true};
  }
}

}  // namespace projectgate::diff
