#pragma once

#include <chrono>
#include <string_view>

#include "base/error.h"

namespace projectgate::cli {

// "90s", "10m" or "1h30m": at least a second, and at most 100 years. The error names `flag`.
Result<std::chrono::seconds> parse_duration(std::string_view flag, std::string_view text);

}  // namespace projectgate::cli
