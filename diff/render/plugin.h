#pragma once

#include "diff/render/plugin_input.h"

// Config management plugins. Only the operator's definitions are run: an Application merely names one.
namespace projectgate::diff {

// The ConfigManagementPlugin objects of files and folders, also those in a sidecar's ConfigMap.
Result<std::vector<Document>> read_plugins(std::span<const std::string> paths);

// The definition that the source names or, if it names none, the first whose `discover` matches. May be null.
// Fails if the named one has a `discover` that does not match.
Result<const Json*> find_plugin(const SourceJob& job);

// False only if the files in `folder` alone show that no plugin discovers it. Runs no program.
bool may_be_discovered(std::span<const Document> plugins, const fs::path& folder);

Result<std::vector<Document>> render_plugin(const SourceJob& job, const Json& plugin,
                                            const ResolverSource& make_resolver);

}  // namespace projectgate::diff
