#include "base/timestamp.h"

#include <algorithm>
#include <array>
#include <ctime>

namespace projectgate {

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  std::string plain(text);
  if (plain.size() == std::string_view("2000-01-01").size()) plain += "T00:00:00Z";
  if (const std::size_t dot = plain.find('.'); dot != std::string::npos) {
    plain.erase(dot, plain.find_first_not_of("0123456789", dot + 1) - dot);
  }
  std::tm parts{};
  const char* end = strptime(plain.c_str(), "%Y-%m-%dT%H:%M:%S%z", &parts);
  if (end == nullptr || *end != '\0' || plain[4] != '-') return std::nullopt;

  const std::chrono::seconds offset(parts.tm_gmtoff);
  const int day = parts.tm_mday;
  const std::chrono::seconds since_epoch(timegm(&parts));
  if (parts.tm_mday != day) return std::nullopt;  // February 30th
  // The clock ends in 2262, and people write 9999-12-31 for "never".
  constexpr auto range = std::chrono::duration_cast<std::chrono::seconds>(Timestamp::duration::max());
  return Timestamp(std::clamp(since_epoch - offset, -range, range));
}

std::string format_timestamp(Timestamp time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

}  // namespace projectgate
