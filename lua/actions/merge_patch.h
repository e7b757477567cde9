#pragma once

#include "base/json/json.h"

namespace projectgate::lua {

// The JSON merge patch (RFC 7386) that turns one map into another.
Json merge_patch_between(const Json& before, const Json& after);

}  // namespace projectgate::lua
