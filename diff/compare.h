#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "base/compare/value_mask.h"
#include "base/json/document.h"
#include "diff/report/report.h"
#include "policy/applications/application.h"
#include "policy/offline/scopes.h"
#include "policy/snapshot.h"

namespace projectgate::diff {

// Namespace, kind, group and name; then a count, for hooks that share a generateName.
using ObjectIdentity = std::tuple<std::string, std::string, std::string, std::string, int>;
using ObjectsByIdentity = std::map<ObjectIdentity, Document>;

// As in Argo CD, the last of two objects with one identity wins, with a warning.
Result<ObjectsByIdentity> identify(const std::vector<Document>& manifests, const Scopes& scopes,
                                   const std::string& default_namespace, std::vector<std::string>& warnings);

struct Comparison {
  const ObjectsByIdentity& live;
  const ObjectsByIdentity& proposed;
  const Scopes& scopes;
  Application application;
  const Snapshot* snapshot;  // without one, nothing is judged
  // With another project or cluster, objects that stay the same are judged too.
  bool moved;
  const ValueMask& mask;
};

// Adds each change, with its diff and its verdict.
Result<void> compare(const Comparison& comparison, ApplicationReport& report);

}  // namespace projectgate::diff
