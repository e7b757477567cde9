#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/compare/secret_mask.h"
#include "base/json/document.h"
#include "diff/report/report.h"
#include "policy/applications/application.h"
#include "policy/offline/manifest.h"
#include "policy/snapshot.h"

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

struct Comparison {
  const ObjectsByIdentity& live;
  const ObjectsByIdentity& proposed;
  RequestBuilder requests;
  Application application;
  const Snapshot* snapshot;  // without one, nothing is judged
  // With another project or cluster, objects that stay the same are judged too.
  bool moved;
  const SecretMask& mask;
};

// Adds each change, with its diff and its verdict.
Result<void> compare(Comparison comparison, ApplicationReport& report);

}  // namespace projectgate::diff
