#pragma once

#include "policy/request.h"

// What a write does to an Application. Both are false for any other kind.
namespace projectgate {

bool starts_sync(const Request& request);

// Whether `applications` rules are due: it creates the Application, changes its spec, labels or annotations, or starts
// a sync. Argo CD must always be able to write a status, refresh, end an operation and delete.
bool changes_or_syncs_application(const Request& request);

}  // namespace projectgate
