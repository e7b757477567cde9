#pragma once

#include <optional>
#include <string_view>

#include "base/json/json.h"

namespace projectgate {

// What kubectl's YAML 1.1 reader makes of an unquoted scalar, unless that is a string: `yes` and `n` are booleans,
// `0644` is 420 and `1e3` is 1000. `.inf` and `.nan`, which JSON lacks, are a NaN.
std::optional<Json> resolve_plain_scalar(std::string_view text);

}  // namespace projectgate
