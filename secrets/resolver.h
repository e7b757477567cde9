#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kube/client.h"
#include "secrets/grants.h"

namespace projectgate::secrets {

// Authorises references and reads their values. Each object is read once, so its keys are of one version.
// No error holds a value.
class Resolver {
 public:
  Resolver(kube::Client client, Grants grants, std::string default_namespace)
      : client_(std::move(client)), grants_(std::move(grants)), default_namespace_(std::move(default_namespace)) {}

  // A plugin's environment (NAME=value) with the references in its ARGOCD_ENV_ variables resolved.
  Result<std::vector<std::string>> resolve_environment(const std::vector<std::string>& environment);
  // The value of a reference to one key, or nothing if it is optional and missing.
  Result<std::optional<std::string>> resolve_key(std::string_view reference);

  // For masking: each value so far that came from a Secret.
  const std::set<std::string>& secret_values() const { return secret_values_; }

 private:
  struct Contents {
    bool exists;
    std::map<std::string, std::string> values = {};
  };

  Result<const Contents*> read(const Reference& reference);
  // By key; only the named one, if the reference names one.
  Result<std::map<std::string, std::string>> values_of(const Reference& reference);

  kube::Client client_;
  Grants grants_;
  std::string default_namespace_;
  std::map<std::string, Contents> objects_;
  std::set<std::string> secret_values_;
};

// Whether resolve_environment() has anything to do. If not, no cluster is needed.
bool has_references(const std::vector<std::string>& environment);

// Reads the ProjectPolicies, and nothing else, from the cluster.
Result<Grants> fetch_grants(const kube::Client& client, const std::string& project, const GateOptions& options);

}  // namespace projectgate::secrets
