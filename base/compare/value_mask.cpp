#include "base/compare/value_mask.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace projectgate {
namespace {

// A shorter line of a longer value, such as "}", says nothing.
constexpr std::size_t shortest_masked_line = 4;

}  // namespace

void ValueMask::add(const std::string& value) {
  if (trim(value).empty() || !numbers_.emplace(value, count_ + 1).second) return;
  ++count_;
  const std::string quoted = json_quoted(value);
  // `echo` adds a newline before base64 sees the value, and a shell's $(...) drops one.
  for (const auto& spelling : {std::string(trim(value)), quoted.substr(1, quoted.size() - 2), base64_encode(value),
                               base64_encode(value + "\n"), base64_encode(trim(value))}) {
    numbers_.emplace(spelling, count_);
  }
  for (const auto line : split(value, '\n')) {
    if (trim(line).size() >= shortest_masked_line) numbers_.emplace(trim(line), count_);
  }
}

std::string ValueMask::applied_to(std::string_view text) const {
  struct Match {
    std::size_t end = 0;
    int number = 0;
  };
  std::map<std::size_t, Match> longest_by_start;
  for (const auto& [spelling, number] : numbers_) {
    for (auto at = text.find(spelling); at != std::string_view::npos; at = text.find(spelling, at + spelling.size())) {
      if (Match& match = longest_by_start[at]; at + spelling.size() > match.end) match = {at + spelling.size(), number};
    }
  }
  std::string masked;
  std::size_t done = 0;
  for (const auto& [start, match] : longest_by_start) {
    if (start >= done) masked += fmt::format("{}********#{}", text.substr(done, start - done), match.number);
    done = std::max(done, match.end);
  }
  return masked.append(text.substr(done));
}

Json ValueMask::applied_within(const Json& value) const {
  if (numbers_.empty()) return value;
  if (value.is_primitive()) {
    const std::string text = value.is_string() ? text_at(value, {}) : to_text(value);
    const std::string masked = applied_to(text);
    return masked == text ? value : Json(masked);
  }
  Json masked = value.is_array() ? Json::array() : Json::object();
  for (const auto& member : value.items()) {
    (value.is_array() ? masked.emplace_back() : masked[applied_to(member.key())]) = applied_within(member.value());
  }
  return masked;
}

}  // namespace projectgate
