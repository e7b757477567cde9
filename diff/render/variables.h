#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace projectgate::diff {

// Environment variables, by name.
using Variables = std::map<std::string, std::string, std::less<>>;

// From NAME=value.
Variables by_name(const std::vector<std::string>& assignments);

// Replaces $NAME and ${NAME} as Argo CD does: an unknown name gives nothing, and $$ gives $.
std::string substitute(std::string_view text, const Variables& variables);

}  // namespace projectgate::diff
