#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "policy/offline/helm_templates.h"

// Reads folders of manifests as Argo CD reads a directory source.
namespace projectgate {

constexpr std::string_view skip_file_marker = "+argocd:skip-file-rendering";

struct Manifests {
  std::vector<Document> documents = {};
  std::vector<Error> passed_over = {};  // each file that gave none, and why
  HelmTemplates templates = {};
};

// The manifests in one file of a folder. Argo CD passes over a file that it cannot read, such as a values file, unless
// it looks like a manifest.
Result<Manifests> parse_folder_file(std::string_view bytes, const std::string& file, const ReadOptions& options = {});

// The manifests of files, folders and `-`, stdin. A file that is named is never passed over. `excluded` holds globs
// like Argo CD's `directory.exclude`, for a file's path within its folder or as messages show it.
Result<Manifests> read_manifests(std::span<const std::string> paths, std::span<const std::string> excluded,
                                 const ReadOptions& options = {});

}  // namespace projectgate
