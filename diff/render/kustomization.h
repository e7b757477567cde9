#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "diff/fetch/reach.h"

namespace projectgate::diff {

// The kustomization file in `folder`.
std::optional<fs::path> find_kustomization(const fs::path& folder);

struct References {
  std::set<fs::path> paths;  // as they are spelt, each from its kustomization's folder
  std::set<fs::path> env_files;
  std::vector<std::string> remotes;
  bool has_remote_files = false;  // any remote but a repository of charts
  // False if kustomize would act on settings that we did not see or cannot vouch for, such as a remote base's.
  bool is_complete = true;
};

// Follows what the kustomization in `folder` refers to, since kustomize itself takes a base from anywhere on the disk
// or the network. Fails for a path outside `root`. `additions` are read as if they were in that kustomization.
Result<References> follow_references(const fs::path& root, const fs::path& folder, const Json& additions);

Result<void> admit_remotes(const References& references, Reach& reach);

}  // namespace projectgate::diff
