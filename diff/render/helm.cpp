#include <nlohmann/json.hpp>

#include "base/ranges.h"
#include "diff/fetch/helm_repository.h"
#include "diff/fetch/semver.h"
#include "diff/render/output.h"
#include "diff/render/renderers.h"
#include "secrets/helm_arguments.h"

namespace projectgate::diff {
namespace {

// A value file or a file parameter.
struct HelmInput {
  std::string location;  // a path, or a URL
  fs::path root = {};    // of its repository; empty for a URL
};

Result<HelmInput> locate_helm_input(const SourceJob& job, std::string written) {
  fs::path root = job.checkout.root;
  const std::string first = written.substr(0, written.find('/'));
  if (const auto ref = first.starts_with('$') ? TRY(job.find_ref(first.substr(1))) : std::nullopt) {
    root = ref->root;
    written = "/" + written.substr(first.size());
  }
  const std::string path = substitute(written, job.variables);
  if (path != substitute(written, job.live_variables)) {
    return fail("the proposed namespace or revision changes which file {} is; that needs update access",
                json_quoted(written));
  }
  if (path.starts_with("https://") || path.starts_with("http://")) {
    TRY(job.reach.admit(path));
    return HelmInput{path};
  }
  if (has_text(path, "://")) return fail("{}: only http and https are allowed", json_quoted(path));
  const fs::path given = path;
  return HelmInput{TRY(resolve_inside(root, given.is_absolute() ? root : job.folder, given.relative_path())), root};
}

Result<std::vector<std::string>> list_value_files(const SourceJob& job, const Json& helm) {
  std::vector<std::pair<std::string, HelmInput>> inputs;
  std::set<std::string> named;
  for (const auto& written : texts_at(helm, {"valueFiles"})) {
    inputs.emplace_back(written, TRY(locate_helm_input(job, written)));
    named.insert(inputs.back().second.location);
  }
  std::vector<std::string> files;
  const auto add = [&](const std::string& file) {
    if (!contains(files, file)) files.push_back(file);
  };
  for (const auto& [written, input] : inputs) {
    if (input.root.empty() || fs::exists(input.location)) {
      add(input.location);
      continue;
    }
    const auto matches = written.find_first_of("*?[") == std::string::npos
                             ? std::vector<std::string>()
                             : files_matching(input.root, fs::path(input.location).lexically_relative(input.root));
    if (matches.empty() && !true_at(helm, {"ignoreMissingValueFiles"})) {
      return fail("helm.valueFiles: there is no file {}; add it, or set ignoreMissingValueFiles", json_quoted(written));
    }
    for (const auto& match : matches) {
      if (!named.contains(input.root / match)) add(input.root / match);
    }
  }
  return files;
}

// Helm reads this flag as a line of CSV, so a comma in a file's name would otherwise start a second path.
std::string values_flag(std::string_view file) {
  std::string flag = "--values=\"";
  for (const char character : file) flag.append(character == '"' ? 2 : 1, character);
  return flag + '"';
}

Result<void> add_value_flags(const SourceJob& job, const Json& helm, std::vector<std::string>& arguments) {
  for (const auto& file : TRY(list_value_files(job, helm))) arguments.push_back(values_flag(file));
  const Json& object = value_at(helm, {"valuesObject"});
  if (const auto values = object.is_null() ? text_at(helm, {"values"}) : to_yaml(object); !values.empty()) {
    arguments.push_back(values_flag(TRY(job.workspace.scratch().add_file(values))));
  }
  for (const auto& parameter : items_at(helm, {"parameters"})) {
    arguments.push_back(fmt::format("--set{}={}={}", true_at(parameter, {"forceString"}) ? "-string" : "",
                                    text_at(parameter, {"name"}),
                                    secrets::escape_commas(substitute(text_at(parameter, {"value"}), job.variables))));
  }
  for (const auto& parameter : items_at(helm, {"fileParameters"})) {
    const std::string name = text_at(parameter, {"name"});
    const auto input = TRY(locate_helm_input(job, text_at(parameter, {"path"})));
    // Helm reads "a=/etc/passwd,b" as a parameter of its own, and a backslash as an escape. At the end of the name, one
    // would hide our '=', and the next one in the path would start the file's name.
    if (name.find_first_of("=,") != std::string::npos || name.ends_with('\\') || has_text(input.location, '\\')) {
      return fail("helm.fileParameters: {} may not have '=', ',' or a final '\\' in its name, or '\\' in its path",
                  json_quoted(name));
    }
    arguments.push_back(fmt::format("--set-file={}={}", name, secrets::escape_commas(input.location)));
  }
  return {};
}

Result<std::vector<std::string>> template_arguments(const SourceJob& job) {
  const Json& helm = value_at(job.source, {"helm"});
  const auto setting_or = [&](std::string_view key, const std::string& otherwise) {
    return text_at(helm, {key}).empty() ? otherwise : text_at(helm, {key});
  };
  if (const auto version = setting_or("version", "v3"); version != "v3" && version != "v4") {
    return fail("helm.version {} is not supported; use v3 or v4", json_quoted(version));
  }
  std::vector<std::string> arguments = capability_flags(job.workspace.options(), helm, "--");
  arguments.insert(arguments.begin(), {"helm", "template"});
  if (const auto name = setting_or("namespace", job.variables.at("ARGOCD_APP_NAMESPACE")); !name.empty()) {
    arguments.push_back("--namespace=" + name);
  }
  TRY(add_value_flags(job, helm, arguments));
  if (!true_at(helm, {"skipCrds"})) arguments.emplace_back("--include-crds");
  if (true_at(helm, {"skipTests"})) arguments.emplace_back("--skip-tests");
  if (true_at(helm, {"skipSchemaValidation"})) arguments.emplace_back("--skip-schema-validation");
  // Argo CD passes --name-template, which would run the name as a template that can look up hosts.
  arguments.insert(arguments.end(), {"--", setting_or("releaseName", job.app_name), "."});
  return arguments;
}

// A chart that depends on this one must not get what was fetched for it, so that is put aside after each render.
Result<std::string> run_with_dependencies(const SourceJob& job, const std::vector<std::string>& arguments,
                                          std::span<const std::string> repositories) {
  Workspace& workspace = job.workspace;
  const fs::path charts = TRY(resolve_inside(job.checkout.root, job.folder, "charts"));
  const fs::path original = workspace.scratch().new_path();
  if (fs::exists(charts)) fs::copy(charts, original, fs::copy_options::recursive | fs::copy_options::copy_symlinks);

  const auto kept = workspace.fetched().dependencies.hold(job.folder);
  Result<void> built;
  if (kept.value) {
    fs::remove_all(charts);
    fs::rename(*kept.value, charts);
  } else {
    built = build_dependencies(workspace, job.reach, job.folder, repositories);
  }
  auto output = built.and_then([&] { return workspace.run(arguments, job.folder, workspace.clean_environment()); });
  if (built) fs::rename(charts, kept.value.emplace(workspace.scratch().new_path()));
  fs::remove_all(charts);
  if (fs::exists(original)) fs::rename(original, charts);
  return output;
}

}  // namespace

std::vector<std::string> capability_flags(const RenderOptions& options, const Json& settings, std::string_view prefix) {
  std::vector<std::string> flags;
  std::string version = text_at(settings, {"kubeVersion"});
  if (version.empty()) version = options.kube_version;
  if (!version.empty()) flags.push_back(fmt::format("{}kube-version={}", prefix, plain_version(version)));
  const auto own = texts_at(settings, {"apiVersions"});
  for (const auto& api : own.empty() ? options.api_versions : own) {
    flags.push_back(fmt::format("{}api-versions={}", prefix, api));
  }
  return flags;
}

Result<std::vector<Document>> render_helm(const SourceJob& job) {
  const auto arguments = TRY(template_arguments(job));
  const auto repositories = TRY(dependency_repositories(job.checkout.root, job.folder));
  // Asked before we know whether any is missing, so that the live side's all count as in use.
  Result<void> admitted;
  for (const auto& url : repositories) {
    if (admitted) admitted = job.reach.admit(url);
  }
  auto output = job.workspace.run(arguments, job.folder, job.workspace.clean_environment());
  if (!output && has_text(output.error().message, "but missing in charts")) {
    TRY(admitted);
    output = run_with_dependencies(job, arguments, repositories);
  }
  return parse_output(TRY(std::move(output)), "helm's output", job.workspace.mask);
}

}  // namespace projectgate::diff
