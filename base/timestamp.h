#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace projectgate {

using Timestamp = std::chrono::system_clock::time_point;

// RFC 3339, or a date, which means its first instant in UTC. Fractions of a second are dropped.
std::optional<Timestamp> parse_timestamp(std::string_view text);
// RFC 3339 in UTC, to the second.
std::string format_timestamp(Timestamp time);

}  // namespace projectgate
