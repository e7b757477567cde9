#include "lua/sandbox/escapes.h"

#include <algorithm>

namespace projectgate::lua {
namespace {

// The size of the [[long bracket]] that `rest` starts with, or 0.
std::size_t long_bracket_size(std::string_view rest) {
  if (!rest.starts_with('[')) return 0;
  const std::size_t second = rest.find_first_not_of('=', 1);
  if (second == std::string_view::npos || rest[second] != '[') return 0;
  const std::string closing = "]" + std::string(second - 1, '=') + "]";
  const std::size_t end = rest.find(closing, second);
  return end == std::string_view::npos ? rest.size() : end + closing.size();
}

std::size_t comment_size(std::string_view rest) {
  if (!rest.starts_with("--")) return 0;
  const std::size_t bracket = long_bracket_size(rest.substr(2));
  return bracket > 0 ? bracket + 2 : std::min(rest.find_first_of("\r\n"), rest.size());
}

// Returns how much of `rest` the string took.
std::size_t copy_quoted_string(std::string_view rest, std::string& out) {
  constexpr std::string_view known_escapes = "abfnrtv\\\"'\r\n0123456789";
  out += rest[0];
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size()) {
      if (known_escapes.find(rest[++at]) != std::string_view::npos) out += '\\';
      out += rest[at];
      continue;
    }
    out += rest[at];
    if (rest[at] == rest[0]) return at + 1;
  }
  return rest.size();
}

}  // namespace

std::string with_plain_escapes(std::string_view source) {
  std::string out;
  while (!source.empty()) {
    if (source[0] == '"' || source[0] == '\'') {
      source.remove_prefix(copy_quoted_string(source, out));
      continue;
    }
    const std::size_t size = std::max({comment_size(source), long_bracket_size(source), std::size_t{1}});
    out += source.substr(0, size);
    source.remove_prefix(size);
  }
  return out;
}

}  // namespace projectgate::lua
