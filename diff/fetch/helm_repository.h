#pragma once

#include <set>

#include "diff/fetch/reach.h"
#include "diff/workspace.h"

namespace projectgate::diff {

// Whether a source is a chart in a Helm repository or an OCI registry, and not a folder in git.
bool is_packaged_chart(const Json& source);
// That chart, unpacked.
Result<Checkout> pull_chart(Workspace& workspace, Reach& reach, const Json& source);

// The repositories that the dependencies of the chart in `folder` come from. Fails for a local one outside `root`.
Result<std::vector<std::string>> dependency_repositories(const fs::path& root, const fs::path& folder);
// Downloads those dependencies into the chart.
Result<void> build_dependencies(Workspace& workspace, Reach& reach, const fs::path& folder,
                                std::span<const std::string> repositories);

// What the user has added with `helm repo add`.
Result<std::vector<Repository>> read_own_helm_repositories();

// The `repository` of each of a chart's dependencies, local ones included.
Result<std::set<std::string>> declared_repositories(const fs::path& folder);

}  // namespace projectgate::diff
