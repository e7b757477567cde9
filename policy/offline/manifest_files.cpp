#include "policy/offline/manifest_files.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/files.h"
#include "base/json/stream_text.h"
#include "base/parallel.h"
#include "base/ranges.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

struct ManifestFile {
  std::string path;
  std::string in_folder;  // its path within the folder that was given; empty if the file itself was
};

bool has_manifest_keys(std::string_view text, std::string_view ending) {
  return std::ranges::all_of(std::array{"apiVersion", "kind", "metadata"},
                             [&](const char* key) { return has_text(text, std::string(key).append(ending)); });
}

// Wider than Argo CD's test, which wants the colons: it may be able to read what we refuse. A key can be spelt in
// escapes, too.
bool may_hold_manifest(std::string_view text) {
  return has_manifest_keys(text, "") || std::ranges::any_of(std::array{"\\x", "\\u", "\\U", "\\\n", "\\\r", "binary"},
                                                            [&](const char* escape) { return has_text(text, escape); });
}

Manifests passing_over(Location where, std::string_view reason) {
  return {.passed_over = {{fmt::format("passed over, as by Argo CD: {}", reason), std::move(where)}}};
}

// Argo CD renders such a folder, so its plain files are not what would be applied.
Result<void> refuse_unrendered(const ManifestFile& file) {
  const std::string& name = file.in_folder;
  if (file.path.ends_with(".jsonnet")) {
    return fail_at({file.path}, "this is Jsonnet; give the output of `jsonnet` instead");
  }
  if (name == "Chart.yaml") {
    return fail_at({file.path}, "this folder is a Helm chart; give the output of `helm template` instead");
  }
  if (name == "kustomization.yaml" || name == "kustomization.yml") {
    return fail_at({file.path}, "this is input for kustomize; give the output of `kustomize build` instead");
  }
  return {};
}

Result<Manifests> parse_manifest_file(const ManifestFile& file, std::string_view bytes, const ReadOptions& options) {
  if (file.in_folder.empty()) return Manifests{TRY(parse_documents(bytes, display_name(file.path), options))};

  Result<Manifests> read = parse_folder_file(bytes, file.path, options);
  if (!std::filesystem::path(file.path).filename().string().starts_with('.')) return read;
  // Argo CD applies a hidden manifest like any other, but most hidden files are some tool's settings.
  const auto has_api_version = [](const Document& each) { return !api_version_in(each.value()).empty(); };
  if (read ? std::ranges::none_of(read->documents, has_api_version) : !may_hold_manifest(bytes)) return Manifests();
  return read;
}

Result<Manifests> read_manifest_file(const ManifestFile& file, const ReadOptions& options) {
  TRY(refuse_unrendered(file));
  const std::string bytes = TRY(read_file(file.path));
  Manifests read = TRY(parse_manifest_file(file, bytes, options));
  read.templates.read(bytes, read.documents);
  return read;
}

Result<std::vector<ManifestFile>> list_manifest_files(std::span<const std::string> paths,
                                                      std::span<const std::string> excluded) {
  for (const std::string& glob : excluded) {
    if (!destination_glob_is_valid(glob))
      return fail("--exclude: {} is not a valid glob; close its brackets", json_quoted(glob));
  }
  std::vector<ManifestFile> files;
  for (const std::string& given : paths) {
    for (const std::string& path : TRY(list_input_files({&given, 1}, HiddenFiles::listed))) {
      ManifestFile file{path, path == given ? "" : std::filesystem::path(path).lexically_relative(given).string()};
      const auto excludes_it = [&](const std::string& glob) {
        // The name of the folder that was given must not match a wildcard, or all its files would go.
        const bool is_as_shown = path == given || glob.starts_with(given);
        return (is_as_shown && destination_glob_matches(glob, path)) ||
               (path != given && destination_glob_matches(glob, file.in_folder));
      };
      if (path == "-" || std::ranges::none_of(excluded, excludes_it)) files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace

Result<Manifests> parse_folder_file(std::string_view bytes, const std::string& file, const ReadOptions& options) {
  const std::string text = TRY(decoded_text(bytes, file));
  if (has_text(text, skip_file_marker)) return passing_over({file}, fmt::format("it says {}", skip_file_marker));

  Result<std::vector<Document>> documents = parse_documents(text, file, options);
  if (!documents) {
    if (file.ends_with(".json") || may_hold_manifest(text)) return tl::unexpected(documents.error());
    return passing_over(documents.error().where, documents.error().message);
  }
  const auto has_kind = [](const Document& each) { return !kind_in(each.value()).empty(); };
  if (documents->empty() || std::ranges::any_of(*documents, has_kind) || has_manifest_keys(text, ":")) {
    return Manifests{std::move(*documents)};
  }
  const std::string name = std::filesystem::path(file).filename();
  if (name == "Chart.yaml" || name.starts_with("kustomization.")) {
    return passing_over({file}, "this folder is not rendered; judge its output too if an Application renders it");
  }
  if (file.ends_with(".json")) {
    return Manifests{
        .passed_over = {
            {"passed over: it holds no Kubernetes object, which fails a directory source in Argo CD", {file}}}};
  }
  return passing_over({file}, "it holds no Kubernetes object");
}

Result<Manifests> read_manifests(std::span<const std::string> paths, std::span<const std::string> excluded,
                                 const ReadOptions& options) {
  const std::vector<ManifestFile> files = TRY(list_manifest_files(paths, excluded));
  std::vector<Result<Manifests>> read(files.size());
  for_each_in_parallel(files.size(), std::thread::hardware_concurrency(),
                       [&](std::size_t i) { read[i] = read_manifest_file(files[i], options); });
  Manifests all;
  for (Result<Manifests>& each : read) {
    Manifests one = TRY(std::move(each));
    std::ranges::move(one.documents, std::back_inserter(all.documents));
    append(all.passed_over, one.passed_over);
    all.templates.add(std::move(one.templates));
  }
  return all;
}

}  // namespace projectgate
