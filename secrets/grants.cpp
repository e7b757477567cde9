#include "secrets/grants.h"

#include <algorithm>

#include "base/ranges.h"
#include "policy/model/glob.h"

namespace projectgate::secrets {
namespace {

Grants grants_among(const auto& policies, const std::string& project, const GateOptions& options) {
  Grants grants{project, {}, {options.argocd_namespace, options.own_namespace}};
  for (const Policy& policy : policies) {
    // A policy that was misread grants nothing. Its jq has no bearing on grants, and plugin-env never compiles it.
    const auto is_misreading = [](const Problem& problem) { return problem.code != "invalid-rule"; };
    if (!covers(policy.projects, project, nullptr) || std::ranges::any_of(policy.problems, is_misreading)) continue;
    append(grants.granted, policy.secrets);
  }
  return grants;
}

}  // namespace

Grants grants_of(const std::string& project, const std::vector<Policy>& policies, const GateOptions& options) {
  return grants_among(policies, project, options);
}

Grants grants_of(const std::string& project, const Snapshot& snapshot) {
  return grants_among(snapshot.projects->policies(), project, snapshot.options);
}

Result<void> authorise(const Reference& reference, const Grants& grants) {
  if (reference.kind == "Secret" && contains(grants.closed_namespaces, reference.namespace_name)) {
    return fail(
        "the {} is not readable: no plugin may read a Secret of that namespace, which holds the platform's "
        "credentials; keep the value in a namespace of the project",
        describe(reference));
  }
  const auto permits = [&](const SecretGrant& grant) {
    return (grant.kind.empty() || grant.kind == reference.kind) &&
           name_glob_matches(grant.namespace_name, reference.namespace_name) &&
           name_glob_matches(grant.name, reference.name);
  };
  if (std::ranges::any_of(grants.granted, permits)) return {};
  return fail(
      "the {} is not granted to the project {}; an administrator can add it to spec.secrets of a ProjectPolicy "
      "that covers the project",
      describe(reference), grants.project);
}

}  // namespace projectgate::secrets
