#pragma once

#include "policy/request.h"

namespace projectgate {

// Whether the request is an update that only removes finalizers or only changes managedFields. Refusing those would
// leave an object that now breaks the rules stuck. An update that changes nothing at all is not one of them.
bool is_harmless_update(const Request& request);

}  // namespace projectgate
