#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diff/fetch/reach.h"
#include "diff/workspace.h"

// One function for each of Argo CD's source types.
namespace projectgate::diff {

// What a directory source's Jsonnet imports, from the root of its checkout.
struct JsonnetReads {
  std::set<fs::path> files;
  std::set<fs::path> folders;  // the source's own, and each that it imports Jsonnet from
  std::set<fs::path> libraries;
};

// One source, checked out.
struct SourceJob {
  Workspace& workspace;
  Reach& reach;
  const Json& source;  // with the repository's .argocd-source.yaml applied
  Checkout checkout;
  fs::path folder;  // the source's path
  std::string app_name;
  Variables variables;  // ARGOCD_APP_NAME and the like
  // The same, with the live values of those that a caller without update access can choose.
  Variables live_variables;
  // The checkout of the source whose `ref` has this name, if there is one.
  std::function<Result<std::optional<Checkout>>(const std::string& name)> find_ref;
  std::vector<std::string>& warnings;
  JsonnetReads& jsonnet;             // filled by the render
  const JsonnetReads* live_jsonnet;  // set for a caller with only get access
};

Result<std::vector<Document>> render_helm(const SourceJob& job);
Result<std::vector<Document>> render_kustomize(const SourceJob& job);
Result<std::vector<Document>> render_directory(const SourceJob& job);

// The files of a directory source, relative to its folder and in Argo CD's order.
std::vector<std::string> selected_files(const Json& source, const fs::path& folder);

bool is_on_path(const Workspace& workspace, const std::string& program);

// A source's `kubeVersion` and `apiVersions` or else the cluster's, as flags that start with `prefix`.
std::vector<std::string> capability_flags(const RenderOptions& options, const Json& settings, std::string_view prefix);

}  // namespace projectgate::diff
