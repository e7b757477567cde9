#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "policy/offline/scopes.h"
#include "policy/request.h"

// What pairs an object of the live side with one of the proposed side.
namespace projectgate::diff {

struct ObjectIdentity {
  std::string namespace_name;
  std::string kind;
  std::string group;
  std::string name;  // or the generateName
  int count = 0;     // tells apart hooks that share a generateName

  ObjectKey key() const { return {group, kind, namespace_name, name}; }
  auto operator<=>(const ObjectIdentity&) const = default;  // NOLINT(modernize-use-nullptr)
};
using ObjectsByIdentity = std::map<ObjectIdentity, Document>;

// As in Argo CD, the last of two objects with one identity wins, with a warning.
Result<ObjectsByIdentity> identify(const std::vector<Document>& manifests, const Scopes& scopes,
                                   const std::string& default_namespace, std::vector<std::string>& warnings);

}  // namespace projectgate::diff
