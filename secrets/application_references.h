#pragma once

#include <string>
#include <vector>

#include "base/json/json.h"
#include "policy/snapshot.h"
#include "secrets/reference.h"

namespace projectgate::secrets {

// The plugin parameter whose map the Helm plugin turns into Helm parameters.
constexpr std::string_view helm_parameters = "helm-parameters";

struct FieldReference {
  std::string field;  // "spec.source.plugin.env[MY_VAR]"
  Reference reference;
};

// Every reference in an Application's sources, in either syntax. Fails on a malformed one.
Result<std::vector<FieldReference>> references_of(const Json& application, const std::string& argocd_namespace);

// For the second webhook: fails, naming the field, on a reference that is malformed or not granted.
Result<void> authorise_application(const Json& application, const Snapshot& snapshot);

}  // namespace projectgate::secrets
