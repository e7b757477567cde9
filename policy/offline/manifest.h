#pragma once

#include <string>

#include "base/error.h"
#include "base/json/json.h"
#include "policy/offline/scopes.h"
#include "policy/request.h"

namespace projectgate {

// The request that Argo CD's controller would send for a manifest. The object gets `default_namespace` if it is
// namespaced and names none, and loses its namespace if it is cluster-scoped; an unknown kind counts as namespaced.
// `old_manifest` may be null: an UPDATE then leaves the object unchanged. Fails if it is no Kubernetes object.
Result<Request> request_for_manifest(Operation operation, const Json& manifest, const Json* old_manifest,
                                     const Scopes& scopes, const std::string& default_namespace);

}  // namespace projectgate
