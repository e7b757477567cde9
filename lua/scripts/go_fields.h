#pragma once

#include <string>
#include <string_view>

#include "base/json/json.h"

// Argo CD reads scripts' results, its settings and its test files into Go structs, whose keys match in any letter case.
namespace projectgate::lua {

// Null if `value` is no map or has no such key.
const Json& go_field(const Json& value, std::string_view key);
// A string field. In YAML that Go reads into a string, a number or a boolean counts as its text.
std::string go_text(const Json& value, std::string_view key);

}  // namespace projectgate::lua
