#include "cli/flags/duration_flag.h"

#include <charconv>
#include <cstdint>

#include "base/json/json.h"

namespace projectgate::cli {

Result<std::chrono::seconds> parse_duration(std::string_view flag, std::string_view text) {
  constexpr std::chrono::seconds longest = std::chrono::years(100);
  std::chrono::seconds total{0};
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); at != end && total <= longest;) {
    std::uint32_t count = 0;
    const auto [unit, error] = std::from_chars(at, end, count);
    if (error != std::errc() || unit == end || (*unit != 'h' && *unit != 'm' && *unit != 's')) {
      return fail("{}: {} is not a duration such as 90s, 10m or 1h30m", flag, json_quoted(text));
    }
    total += std::chrono::seconds(count) * (*unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1);
    at = unit + 1;
  }
  if (total.count() == 0 || total > longest) return fail("{} must be from 1s to 100 years", flag);
  return total;
}

}  // namespace projectgate::cli
