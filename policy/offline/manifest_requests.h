#pragma once

#include <optional>
#include <span>
#include <vector>

#include "policy/offline/target.h"

namespace projectgate {

struct ManifestWrites {
  std::span<const Document> manifests;
  Operation operation = Operation::create;
  // The objects as they are now. A manifest that is among them is an UPDATE.
  std::optional<std::vector<Document>> old_objects = {};
  std::span<const Document> inventory = {};  // the other objects of the cluster
};

struct ManifestRequests {
  std::vector<Request> requests;   // one per manifest, in order; that of an outline needs with_whole_object()
  std::vector<Error> assumptions;  // what had to be assumed, each once, with the first manifest that needed it
  std::shared_ptr<const Overlay> overlay;
  RequestBuilder builder;
};

// The requests of Argo CD's controller for a set of manifests. Gives the snapshot its inventory.
Result<ManifestRequests> requests_for(const ManifestWrites& writes, const Target& target, const Candidate& candidate,
                                      Snapshot& snapshot);

}  // namespace projectgate
