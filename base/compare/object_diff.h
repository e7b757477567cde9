#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json/json.h"

namespace projectgate {

// A unified diff of two Kubernetes objects as YAML, or "" if they are equal. Null stands for an absent object.
// A Secret's values are masked, and a changed one still shows as changed.
// `conceal` may hide more of each side.
std::string diff_objects(const Json& before, const Json& after, std::string_view label,
                         const std::function<Json(const Json&)>& conceal = {});

}  // namespace projectgate
