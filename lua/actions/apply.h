#pragma once

#include <span>

#include "kube/client.h"
#include "kube/discovery.h"
#include "lua/actions/gate.h"

namespace projectgate::lua {

struct ApplyTarget {
  kube::Client client;
  kube::Discovery discovery;
};

// The gate for an action that argocd-server runs on `source`. `policies` are those of files, and `target` says which
// project judges. Without them, a live object is judged by its cluster's, and is attributed as the webhook would;
// `target` can then add a project, but lift none. `cluster` is null for an object from a file, and lookups then
// see that object and `inventory`.
Result<ActionGate> open_gate(const Json& source, const Target& target, const std::optional<Snapshot>& policies,
                             std::span<const Document> inventory, const ApplyTarget* cluster,
                             const std::string& argocd_namespace);

// Sends every write as a server-side dry run. What the server refuses, or would store against the rules, becomes a
// finding of that write. An error means that there is no answer.
Result<void> dry_run_writes(const ApplyTarget& target, const ActionGate& gate, const Json& source,
                            std::span<Write> writes);

// Makes the writes in order, and marks each as applied. A patch fails if the object has changed since it was read.
// Stops at the first failure; the error lists what was and what was not applied.
Result<void> apply_writes(const ApplyTarget& target, const Json& source, std::span<Write> writes);

}  // namespace projectgate::lua
