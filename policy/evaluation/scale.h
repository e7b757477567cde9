#pragma once

#include <optional>

#include "policy/request.h"

namespace projectgate {

// The update that a write to /scale makes to its workload. It is partial if the request lacks that workload.
std::optional<Request> write_of_scaled_workload(const Request& request);

}  // namespace projectgate
