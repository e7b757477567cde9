#pragma once

#include <functional>
#include <map>
#include <optional>

#include "diff/render/renderers.h"
#include "secrets/resolver.h"

namespace projectgate::diff {

// Makes a resolver for the Application being rendered. Its error says why this preview resolves no references.
using ResolverSource = std::function<Result<secrets::Resolver>()>;

// A source's `plugin.env` and `plugin.parameters`, with their references to Secrets and ConfigMaps resolved.
struct PluginInput {
  Variables variables;
  // The values of the references among the Helm plugin's parameters. Nothing, for an optional one that is missing.
  std::map<std::string, std::optional<std::string>> helm_parameters;
};

// Without a resolver, a reference to one key gives a placeholder, and one to a whole object nothing.
// The values that come from Secrets are added to the workspace's mask.
Result<PluginInput> read_plugin_input(const SourceJob& job, const ResolverSource& make_resolver, bool is_helm_plugin);

}  // namespace projectgate::diff
