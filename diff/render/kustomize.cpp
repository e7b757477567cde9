#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "diff/fetch/git_remote.h"
#include "diff/render/kustomization.h"
#include "diff/render/renderers.h"

namespace projectgate::diff {
namespace {

// What follows `kustomize edit`.
struct KustomizeEdit {
  std::vector<std::string> command;
  std::vector<std::string> values = {};  // with none, there is nothing to do
};

std::string kustomize_program(const SourceJob& job) {
  const std::string version = text_at(job.source, {"kustomize", "version"});
  if (version.empty()) return "kustomize";
  // Only a version number, so that the field cannot choose some other program.
  const bool is_number = version.find_first_not_of("v0123456789.") == std::string::npos;
  if (is_number && is_on_path(job.workspace, "kustomize-" + version)) return "kustomize-" + version;
  job.warnings.push_back(fmt::format("kustomize.version: there is no {} on PATH, so plain kustomize was used",
                                     json_quoted("kustomize-" + version)));
  return "kustomize";
}

std::vector<KustomizeEdit> list_edits(const SourceJob& job, const Json& settings) {
  const auto set_text = [&](std::string_view key) {
    const std::string value = text_at(settings, {key});
    return KustomizeEdit{{"set", lower_case(key)}, std::vector(value.empty() ? 0 : 1, value)};
  };
  KustomizeEdit images = {{"set", "image"}};
  for (const auto& image : texts_at(settings, {"images"})) images.values.push_back(substitute(image, job.variables));

  KustomizeEdit replicas = {{"set", "replicas"}};
  for (const auto& replica : items_at(settings, {"replicas"})) {
    const Json& count = value_at(replica, {"count"});
    replicas.values.push_back(text_at(replica, {"name"}) + "=" +
                              (count.is_string() ? text_at(count, {}) : to_text(count)));
  }

  KustomizeEdit labels = {{"add", "label"}};
  if (true_at(settings, {"forceCommonLabels"})) labels.command.emplace_back("--force");
  if (true_at(settings, {"labelWithoutSelector"})) labels.command.emplace_back("--without-selector");
  if (true_at(settings, {"labelIncludeTemplates"})) labels.command.emplace_back("--include-templates");
  for (const auto& [name, value] : text_map_at(settings, {"commonLabels"})) {
    labels.values.push_back(name + ":" + substitute(value, job.variables));
  }

  KustomizeEdit annotations = {{"add", "annotation"}};
  if (true_at(settings, {"forceCommonAnnotations"})) annotations.command.emplace_back("--force");
  const bool substituted = true_at(settings, {"commonAnnotationsEnvsubst"});
  for (const auto& [name, value] : text_map_at(settings, {"commonAnnotations"})) {
    annotations.values.push_back(name + ":" + (substituted ? substitute(value, job.variables) : value));
  }
  return {set_text("namePrefix"), set_text("nameSuffix"), images, replicas, labels, annotations, set_text("namespace")};
}

Result<void> append_patches_and_components(const SourceJob& job, const Json& settings, const fs::path& file) {
  const auto patches = items_at(settings, {"patches"});
  std::vector<std::pair<const char*, Json>> additions;
  for (const auto& patch : patches) additions.emplace_back("patches", patch);
  for (const auto& component : texts_at(settings, {"components"})) {
    const bool missing = true_at(settings, {"ignoreMissingComponents"}) &&
                         !fs::exists(TRY(resolve_inside(job.checkout.root, job.folder, component)));
    if (!missing) additions.emplace_back("components", component);
  }
  if (additions.empty()) return {};

  Json kustomization = TRY(parse_yaml(TRY(read_file(file)), file.filename()));
  if (!kustomization.is_object()) return fail("{} is not a map", file.filename().string());
  for (const auto& [key, item] : additions) {
    Json& list = kustomization[key];
    if (!list.is_null() && !list.is_array()) return fail("{}: {} is not a list", file.filename().string(), key);
    if (item.is_object() || !contains(list, item)) list.push_back(item);
  }
  return write_file(file, to_yaml(kustomization));
}

// Some of kustomize's messages print whole objects, or all of a generator's literals.
std::string without_secret_values(const std::string& message) {
  auto cut = message.find("literal sources [");
  if (message.find(R"("kind":"Secret")") != std::string::npos) cut = std::min(cut, message.find("{\""));
  if (cut == std::string::npos) return message;
  return message.substr(0, cut) + "(the rest is left out, since it may hold a Secret's values)";
}

Result<std::string> edit_and_build(const SourceJob& job, const fs::path& file) {
  const Json& settings = value_at(job.source, {"kustomize"});
  const std::string program = kustomize_program(job);
  Variables environment = job.workspace.clean_environment();
  for (auto& [arguments, values] : list_edits(job, settings)) {
    if (values.empty()) continue;
    arguments.insert(arguments.begin(), {program, "edit"});
    arguments.emplace_back("--");
    append(arguments, values);
    TRY(job.workspace.run(arguments, job.folder, environment));
  }
  TRY(append_patches_and_components(job, settings, file));

  ScratchFolder keys = TRY(ScratchFolder::make());
  environment["GIT_ALLOW_PROTOCOL"] = "none";
  const References references = TRY(follow_references(job.checkout.root, job.folder, Json()));
  TRY(admit_remotes(references, job.reach));
  if (!references.remotes.empty()) {
    Repository repository = job.reach.repository(text_at(job.source, {"repoURL"}));
    if (job.reach.has_new()) repository.settings.clear();
    environment = TRY(git_environment(job.workspace, repository, keys));
  }
  environment.insert(job.variables.begin(), job.variables.end());

  const RenderOptions& render = job.workspace.options();
  const auto options = TRY(build_options(render.kustomize, text_at(settings, {"version"}),
                                         !render.shared || references.is_complete, job.warnings));
  std::vector<std::string> arguments = {program, "build", job.folder};
  append(arguments, options);
  if (has_text(join(options, " "), "--enable-helm")) append(arguments, capability_flags(render, settings, "--helm-"));
  return job.workspace.run(arguments, job.checkout.root, environment);
}

}  // namespace

bool is_on_path(const Workspace& workspace, const std::string& program) {
  Variables environment = workspace.clean_environment();
  return std::ranges::any_of(split(environment["PATH"], ':'), [&](std::string_view folder) {
    std::error_code unreadable;
    return fs::exists(fs::path(folder) / program, unreadable);
  });
}

Result<std::vector<Document>> render_kustomize(const SourceJob& job) {
  const auto link = find_kustomization(job.folder);
  if (!link) return fail("kustomize is set, but the path has no kustomization.yaml");
  // Other renders share the checkout, so the edits are undone.
  const fs::path file = fs::canonical(*link);
  const std::string original = TRY(read_file(file));
  const std::size_t earlier_warnings = job.warnings.size();
  auto output = edit_and_build(job, file);
  TRY(write_file(file, original));
  if (!output) {
    // An option or a version that was not used is a likely cause.
    std::string message = without_secret_values(describe(output.error()));
    for (const std::string& warning : std::span(job.warnings).subspan(earlier_warnings)) message += "\n" + warning;
    return fail("{}", message);
  }
  return parse_documents(*output, "kustomize's output");
}

}  // namespace projectgate::diff
