#pragma once

#include <string>

#include "base/json/json.h"

namespace projectgate::diff {

// Applies a filled `templatePatch` as a strategic merge patch. It cannot change the project.
Result<void> apply_template_patch(Json& application, const std::string& patch);

}  // namespace projectgate::diff
