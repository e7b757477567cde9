#pragma once

#include "kube/client.h"
#include "policy/attribution/attribution.h"

namespace projectgate::live {

// Reads objects' metadata from the cluster, and gives up within two seconds. Safe to call from many threads.
ObjectLookup object_lookup(const kube::Client& client);

}  // namespace projectgate::live
