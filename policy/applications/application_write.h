#pragma once

#include <optional>

#include "policy/model/gate_options.h"
#include "policy/request.h"

// What a write does to an Application. The tests are false for any other kind.
namespace projectgate {

bool starts_sync(const Request& request);

// Whether `applications` rules are due: it creates the Application, changes its spec, labels or annotations, or starts
// a sync. Argo CD must always be able to write a status, refresh, end an operation and delete.
bool changes_or_syncs_application(const Request& request, const GateOptions& options);

// If the controller would run a sync from the status that is not the one in `operation`: the write with that one there.
std::optional<Request> write_of_resumed_sync(const Request& request);

// With an `operation.sync`, less the sources that Argo CD copies there from the spec. So a sync that overrides nothing
// looks the same as none.
JsonView with_overrides_only(const JsonView& application);

}  // namespace projectgate
