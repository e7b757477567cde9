#pragma once

#include <cstdint>
#include <string>

#include "diff/workspace.h"

// How a source is to be rendered, as far as that is known without running a program.
namespace projectgate::diff {

// The Application's name in tracking ids and in ARGOCD_APP_NAME.
std::string instance_of(const Json& application, const std::string& argocd_namespace);

Variables build_variables(const Json& application, const std::string& instance, const Json& source,
                          const std::string& revision);

// `source`, with the .argocd-source files of `folder` applied.
Result<Json> with_overrides(const Json& source, const std::string& instance, const fs::path& folder);

// "helm", "kustomize", "directory" or "plugin", if the source has settings for one; else "".
Result<std::string> explicit_type(const Json& source);

enum class BuiltinRenderer : std::uint8_t { helm, kustomize, directory };
// For a source that no plugin takes.
BuiltinRenderer builtin_renderer(const std::string& explicit_type, const fs::path& folder);

// Whether the source is there only to lend its files to the others.
bool is_only_a_ref(const Json& application, const Json& source);

}  // namespace projectgate::diff
