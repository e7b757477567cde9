#pragma once

#include "diff/render/plugin_input.h"

// Config management plugins. Only the operator's definitions are run: an Application merely names one.
namespace projectgate::diff {

// The ConfigManagementPlugin objects of files and folders, also those in a sidecar's ConfigMap.
Result<std::vector<Document>> read_plugins(std::span<const std::string> paths);

// The definition that the source names or, if it names none, the first whose `discover` matches. May be null.
Result<const Json*> find_plugin(const SourceJob& job);

Result<std::vector<Document>> render_plugin(const SourceJob& job, const Json& plugin,
                                            const ResolverSource& make_resolver);

}  // namespace projectgate::diff
