#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "policy/offline/manifest.h"
#include "policy/snapshot.h"

// Files that stand for the objects of a cluster.
namespace projectgate {

// The objects that `documents` would be in a cluster. `builder` learns their CRDs, and the scope of a kind that has
// none from whether its first object names a namespace.
Result<std::vector<JsonView>> read_inventory(std::span<const Document> documents, RequestBuilder& builder);

// The lookups of the project's policies, or of all if `project` is "", on a kind that `scopes` lacks. With a slip in
// its group or kind, a lookup would always be empty.
std::vector<Problem> unknown_lookups(const Snapshot& snapshot, std::string_view project, const Scopes& scopes);

// Whether one of the project's `applications` rules reads a lookup or $namespaceObject.
bool application_rules_read_cluster(const GovernedProject& governed);

// For writes that are made from files: puts `objects` in the snapshot as its cluster, and gives each Scale among
// `requests` its workload. The result is the overlay of the requests, for their candidate.
std::shared_ptr<const Overlay> use_inventory(std::vector<JsonView> objects, std::span<Request> requests,
                                             Snapshot& snapshot);

}  // namespace projectgate
