#include "diff/render/plugin_input.h"

#include <nlohmann/json.hpp>

#include "secrets/application_references.h"
#include "secrets/stock_syntax.h"

namespace projectgate::diff {
namespace {

constexpr const char* unresolved_value = "unresolved";

// In the order written, since the later of two whole objects wins.
Result<std::vector<std::string>> list_plugin_variables(const SourceJob& job) {
  const Json application = TRY(secrets::with_stock_references({{"spec", {{"source", job.source}}}}));
  std::vector<std::string> variables;
  for (const auto& entry : items_at(application, {"spec", "source", "plugin", "env"})) {
    variables.push_back(fmt::format("ARGOCD_ENV_{}={}", text_at(entry, {"name"}),
                                    substitute(text_at(entry, {"value"}), job.variables)));
  }
  return variables;
}

std::map<std::string, std::string> list_helm_references(const Json& source) {
  std::map<std::string, std::string> references;
  for (const auto& parameter : items_at(source, {"plugin", "parameters"})) {
    if (text_at(parameter, {"name"}) != secrets::helm_parameters) continue;
    for (const auto& [name, value] : text_map_at(parameter, {"map"})) {
      if (secrets::looks_like_reference(value)) references[name] = value;
    }
  }
  return references;
}

Result<PluginInput> with_placeholders(const Variables& variables, const std::map<std::string, std::string>& helm) {
  PluginInput input;
  for (const auto& [name, value] : variables) {
    if (!secrets::looks_like_reference(value)) {
      input.variables[name] = value;
    } else if (!TRY(secrets::parse_reference(value, "default")).key.empty()) {
      input.variables[name] = unresolved_value;
    }
  }
  for (const auto& [name, reference] : helm) input.helm_parameters[name] = unresolved_value;
  return input;
}

}  // namespace

Result<PluginInput> read_plugin_input(const SourceJob& job, const ResolverSource& make_resolver, bool is_helm_plugin) {
  const auto variables = TRY(list_plugin_variables(job));
  const auto helm = list_helm_references(job.source);
  // A plugin-env hidden in a script would resolve these itself, whatever the caller's access, and unmasked.
  if (!helm.empty() && !is_helm_plugin) {
    return fail("{} has references, so the plugin's command must start with `projectgate plugin-env --helm`",
                secrets::helm_parameters);
  }
  if (helm.empty() && !secrets::has_references(variables)) return PluginInput{by_name(variables), {}};

  auto resolver = make_resolver();
  if (!resolver) {
    job.warnings.push_back("the plugin's references were not resolved: " + resolver.error().message);
    return with_placeholders(by_name(variables), helm);
  }
  PluginInput input = {by_name(TRY(resolver->resolve_environment(variables))), {}};
  for (const auto& [name, reference] : helm) input.helm_parameters[name] = TRY(resolver->resolve_key(reference));
  for (const auto& value : resolver->secret_values()) job.workspace.mask.add(value);
  return input;
}

}  // namespace projectgate::diff
