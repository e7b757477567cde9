#pragma once

#include <functional>

#include "policy/context/inventory.h"

namespace projectgate {

// What `filter` would find once the overlay is applied, given what it has `found` in the cluster. An object for which
// `stays` holds is neither replaced nor removed.
Result<KeptObjects> overlaid(KeptObjects found, const Overlay& overlay, const SharedSource& source,
                             const ObjectFilter& filter, const std::function<bool(const KeptObject&)>& stays);

}  // namespace projectgate
