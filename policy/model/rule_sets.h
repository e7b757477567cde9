#pragma once

#include <string_view>
#include <vector>

#include "base/json/document.h"

namespace projectgate {

// The rule sets under rules/, which a policy switches on with `use`. Each is a ProjectPolicy document.
std::vector<std::string_view> rule_set_names();
const Document* find_rule_set(std::string_view name);

}  // namespace projectgate
