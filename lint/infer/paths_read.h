#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace projectgate::lint {

// What a rule reads, each once and in the order of the source. Each is a jq expression that can be run like the rule
// itself and may give several values: `.spec.replicas`, `$params.registry`, `images`, `containers | .resources.limits`.
// What cannot be told without running the rule is left out.
std::vector<std::string> paths_read(std::string_view jq, std::string_view defs = {});

}  // namespace projectgate::lint
