#include "secrets/resolver.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "kube/list.h"
#include "live/cluster_snapshot.h"

namespace projectgate::secrets {
namespace {

// Argo CD gives it to the Application's own variables. With it, no key can be PATH, LD_PRELOAD or the like.
constexpr std::string_view plugin_prefix = "ARGOCD_ENV_";
// Linux's limit on one NAME=value.
constexpr std::size_t largest_variable = 128 * limits::kib - 1;

std::pair<std::string, std::string> name_and_value(const std::string& variable) {
  const std::size_t equals = std::min(variable.find('='), variable.size());
  return {variable.substr(0, equals), variable.substr(std::min(equals + 1, variable.size()))};
}

bool holds_reference(const std::string& variable) {
  return variable.starts_with(plugin_prefix) && looks_like_reference(name_and_value(variable).second);
}

Result<void> expect_fit_for_environment(const std::string& name, const std::string& value, const std::string& key,
                                        const Reference& reference) {
  if (!has_text(value, '\0') && name.size() + 1 + value.size() <= largest_variable) return {};
  return fail(
      "the key {} of the {} holds a NUL byte or is past the limit of 128 KiB, so it cannot be an environment "
      "variable",
      key, describe(reference));
}

}  // namespace

Result<const Resolver::Contents*> Resolver::read(const Reference& reference) {
  TRY(authorise(reference, grants_));
  if (const auto known = objects_.find(describe(reference)); known != objects_.end()) return &known->second;

  const bool is_secret = reference.kind == "Secret";
  const Json object = TRY(client_.find(
      {is_secret ? kube::resources::secrets : kube::resources::config_maps, reference.namespace_name, reference.name}));
  // Argo CD also takes repository and cluster credentials from Secrets outside its namespace.
  if (is_secret && !value_at(object, {"metadata", "labels", "argocd.argoproj.io/secret-type"}).is_null()) {
    return fail("the {} is not readable: it holds Argo CD's own credentials", describe(reference));
  }
  // Such as argocd-manager's, which carries no label.
  if (text_at(object, {"type"}) == "kubernetes.io/service-account-token") {
    return fail("the {} is not readable: it holds a ServiceAccount's token", describe(reference));
  }
  Contents contents{.exists = !object.is_null()};
  if (!is_secret) contents.values = text_map_at(object, {"data"});
  for (const auto& [key, encoded] : text_map_at(object, {is_secret ? "data" : "binaryData"})) {
    contents.values[key] = TRY(base64_decode(encoded));
  }
  return &(objects_[describe(reference)] = std::move(contents));
}

Result<std::map<std::string, std::string>> Resolver::values_of(const Reference& reference) {
  const Contents* contents = TRY(read(reference));
  if (!contents->exists && !reference.optional) {
    return fail("the {} does not exist; create it, or mark the reference optional", describe(reference));
  }
  std::map<std::string, std::string> values;
  for (const auto& [key, value] : contents->values) {
    if (!reference.key.empty() && key != reference.key) continue;
    values.emplace(key, value);
    if (reference.kind == "Secret") secret_values_.insert(value);
  }
  if (!reference.key.empty() && values.empty() && !reference.optional) {
    return fail("the {} has no key {}; add it, or mark the reference optional", describe(reference), reference.key);
  }
  return values;
}

Result<std::optional<std::string>> Resolver::resolve_key(std::string_view reference) {
  const Reference parsed = TRY(parse_reference(reference, default_namespace_));
  if (parsed.key.empty()) return fail("the reference must name one key; use secretKeyRef:// or configMapKeyRef://");
  const std::map<std::string, std::string> values = TRY(values_of(parsed));
  return values.empty() ? std::nullopt : std::optional(values.begin()->second);
}

Result<std::vector<std::string>> Resolver::resolve_environment(const std::vector<std::string>& environment) {
  std::map<std::string, std::string> named;
  std::map<std::string, std::string> from_whole_objects;
  const auto add = [&](const std::string& name, const std::string& text) -> Result<void> {
    const Reference reference = TRY(parse_reference(text, default_namespace_));
    const std::map<std::string, std::string> values = TRY(values_of(reference));
    for (const auto& [key, value] : values) {
      const bool whole = reference.key.empty();
      const std::string variable = whole ? fmt::format("{}{}{}", plugin_prefix, reference.prefix, key) : name;
      TRY(expect_fit_for_environment(variable, value, key, reference));
      (whole ? from_whole_objects : named)[variable] = value;
    }
    return {};
  };
  for (const std::string& variable : environment) {
    const auto [name, value] = name_and_value(variable);
    if (!holds_reference(variable)) {
      named[name] = value;
    } else if (const Result<void> added = add(name, value); !added) {
      return fail("plugin.env[{}]: {}", shortened(name.substr(plugin_prefix.size()), 100), added.error().message);
    }
  }
  named.merge(from_whole_objects);  // keeps what is there: `env` wins over `envFrom`

  std::vector<std::string> resolved;
  resolved.reserve(named.size());
  for (const auto& [name, value] : named) resolved.push_back(fmt::format("{}={}", name, value));
  return resolved;
}

bool has_references(const std::vector<std::string>& environment) {
  return std::ranges::any_of(environment, holds_reference);
}

Result<Grants> fetch_grants(const kube::Client& client, const std::string& project, const GateOptions& options) {
  const kube::Resource& resource = kube::resources::project_policies;
  std::vector<Policy> policies;
  TRY(kube::list(client, {resource, options.argocd_namespace}, {}, [&](const JsonView& item) -> Result<void> {
    policies.push_back(read_policy(live::document_of(resource, item)));
    return {};
  }));
  return grants_of(project, policies, options);
}

}  // namespace projectgate::secrets
