#pragma once

#include <string>

#include "base/json/json.h"

namespace projectgate::lua {

// `text`, with the values of `object` blanked out if that is a Secret.
std::string without_secret_values(std::string text, const Json& object);

// An action's output, with the values of `source` blanked out wherever the script has copied them. The `data` and
// `stringData` of a Secret are left for mask_secret() and diff_objects(), which show whether they have changed.
Json without_copied_values(Json output, const Json& source);

}  // namespace projectgate::lua
