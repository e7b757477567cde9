#pragma once

#include <string>
#include <vector>

#include "policy/snapshot.h"
#include "secrets/reference.h"

namespace projectgate::secrets {

// What one project's plugins may read.
struct Grants {
  std::string project;
  std::vector<SecretGrant> granted = {};
  // No Secret in these is readable, whatever is granted: Argo CD's namespace and our own.
  std::vector<std::string> closed_namespaces = {};
};

Grants grants_of(const std::string& project, const std::vector<Policy>& policies, const GateOptions& options);
Grants grants_of(const std::string& project, const Snapshot& snapshot);

// Asks no cluster, so a refusal is the same whether or not the object exists.
Result<void> authorise(const Reference& reference, const Grants& grants);

}  // namespace projectgate::secrets
