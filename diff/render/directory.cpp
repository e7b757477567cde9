#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/json/stream_text.h"
#include "base/limits.h"
#include "base/ranges.h"
#include "diff/render/jsonnet.h"
#include "diff/render/renderers.h"
#include "policy/model/glob.h"
#include "policy/offline/manifest_files.h"

namespace projectgate::diff {
namespace {

constexpr std::size_t directory_size_limit = 64 * limits::mib;

bool is_selected_file(const std::string& name, const Json& settings) {
  const bool has_extension =
      name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json") || name.ends_with(".jsonnet");
  const std::string include = text_at(settings, {"include"});
  const std::string exclude = text_at(settings, {"exclude"});
  return (has_extension || true_at(settings, {"disableExtensionFilter"})) &&
         (exclude.empty() || !destination_glob_matches(exclude, name)) &&
         (include.empty() || destination_glob_matches(include, name));
}

// Unlike a YAML file, a JSON file is never passed over.
Result<void> check_json_file(std::string_view text, const std::string& name) {
  const auto value = parse_json(text);
  if (!value) return fail_at({name}, "Argo CD needs exactly one object in a JSON file: {}", value.error().message);
  if (!kind_in(*value).empty()) return {};
  return fail_at({name}, "not a Kubernetes object, so Argo CD fails on it; move it, or add it to directory.exclude");
}

}  // namespace

std::vector<std::string> selected_files(const Json& source, const fs::path& folder) {
  const Json& settings = value_at(source, {"directory"});
  std::vector<std::string> files = files_in(folder, true_at(settings, {"recurse"}));
  std::erase_if(files, [&](const std::string& name) { return !is_selected_file(name, settings); });
  return files;
}

Result<std::vector<Document>> render_directory(const SourceJob& job) {
  std::vector<std::pair<std::string, std::string>> texts;
  std::vector<std::string> jsonnet_files;
  std::size_t size = 0;
  const auto check_size = [&](std::size_t more) -> Result<void> {
    size += more;
    if (size <= directory_size_limit) return {};
    return fail("the manifests pass the limit of {} MiB; narrow directory.include", directory_size_limit / limits::mib);
  };
  const auto shown = [&](const std::string& name) { return (job.folder / name).lexically_relative(job.checkout.root); };
  for (const auto& name : selected_files(job.source, job.folder)) {
    TRY(check_size(fs::file_size(job.folder / name)));
    std::string text = TRY(decoded_text(TRY(read_file(job.folder / name)), shown(name)));
    if (has_text(text, skip_file_marker)) continue;
    if (name.ends_with(".jsonnet")) jsonnet_files.push_back(name);
    texts.emplace_back(name, std::move(text));
  }

  const auto jsonnet = TRY(prepare_jsonnet(job, jsonnet_files));
  std::vector<Document> manifests;
  for (const auto& [name, text] : texts) {
    if (name.ends_with(".jsonnet")) {
      for (Document& manifest : TRY(run_jsonnet(job, jsonnet, name))) {
        TRY(check_size(to_text(manifest.value()).size()));
        manifests.push_back(std::move(manifest));
      }
      continue;
    }
    const Manifests read = TRY(parse_folder_file(text, shown(name)));
    if (name.ends_with(".json")) TRY(check_json_file(text, shown(name)));
    append(manifests, read.documents);
  }
  return manifests;
}

}  // namespace projectgate::diff
