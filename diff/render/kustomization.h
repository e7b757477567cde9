#pragma once

#include <optional>

#include "diff/fetch/reach.h"

namespace projectgate::diff {

// The kustomization file in `folder`.
std::optional<fs::path> find_kustomization(const fs::path& folder);

// Follows what the kustomization in `folder` refers to, since kustomize itself takes a base from anywhere on the disk
// or the network. Fails for a path outside `root`, or a remote that `reach` refuses. True if there is any remote.
Result<bool> check_references(const fs::path& root, const fs::path& folder, Reach& reach);

}  // namespace projectgate::diff
