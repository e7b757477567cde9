#pragma once

#include "base/error.h"
#include "base/json/json.h"

namespace projectgate::lua {

// Refuses an object in which a field that the built-in health checks read has the wrong type, as Argo CD does.
// Lua would take the text "false" for true, and compare "10" as less than "9".
Result<void> check_builtin_fields(const Json& object);

}  // namespace projectgate::lua
