#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kube/client.h"

namespace projectgate::kube {

struct ServedResource {
  Resource resource;
  std::vector<std::string> aliases;       // the singular and the short names
  std::vector<std::string> verbs;         // "list", "patch"...
  std::vector<std::string> subresources;  // "status", "scale"...
  bool preferred = false;                 // the first version in which its group serves it

  bool supports(std::string_view verb) const;
  bool has_subresource(std::string_view name) const;
};

// What the API server served at one moment, in its own order of priority.
struct Discovery {
  std::vector<ServedResource> resources;
  std::vector<std::string> unavailable;  // API versions, such as an aggregated one that is down

  // With an empty `version`, the preferred one. Null if there is none.
  const ServedResource* find_kind(std::string_view group, std::string_view version, std::string_view kind) const;
  // The resource of a manifest's apiVersion and kind.
  Result<ServedResource> for_object(const Json& object) const;
  // As kubectl reads "deploy", "Deployment", "deployments.apps" or "deployments.v1.apps".
  Result<ServedResource> for_name(std::string_view name) const;
};

ApiResult<Discovery> discover(const Client& client);

}  // namespace projectgate::kube
