#include "lua/sandbox/escapes.h"

#include <algorithm>

#include "base/text.h"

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

bool is_beyond_ascii(unsigned char letter) {
  return letter >= 0x80;
}

// The name or the number that `rest` starts with, or "".
std::string_view leading_word(std::string_view rest) {
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
  const auto belongs = [&](char letter) {
    return is_alphanumeric(letter) || letter == '_' || is_beyond_ascii(letter) || (is_number && letter == '.');
  };
  return {rest.begin(), std::ranges::find_if_not(rest, belongs)};
}

// Why gopher-lua cannot read `word`, or "". `before` is the token before it.
std::string_view word_problem(std::string_view word, std::string_view before, std::string_view after) {
  if (word.starts_with("\xEF\xBB\xBF")) return "Argo CD cannot read a byte order mark; save the file without one";
  if (std::ranges::any_of(word, is_beyond_ascii)) return "Argo CD reads only ASCII outside strings; rename this";
  if (word == "goto" && (before == "." || trim(after).starts_with('='))) {
    return R"(goto is a keyword in Argo CD; write ["goto"] for a field, and rename a variable)";
  }
  if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) == 0) return "";
  const std::string number = lower_case(word);
  const bool is_plain = number.starts_with("0x") ? number.find_first_not_of("0123456789abcdef", 2) == std::string::npos
                                                 : number.find_first_not_of("0123456789.e") == std::string::npos;
  return is_plain ? "" : "Argo CD cannot read this form of number; write it in decimal, without a suffix";
}

}  // namespace

std::vector<Error> find_luajit_syntax(std::string_view source) {
  constexpr std::size_t enough = 8;
  if (source.starts_with('#')) return {{"Argo CD cannot read a first line that starts with #; remove it", {.line = 1}}};
  std::vector<Error> found;
  std::string_view before;
  for (int line = 1; !source.empty() && found.size() < enough;) {
    std::string unused;
    const std::size_t quoted = source[0] == '"' || source[0] == '\'' ? copy_quoted_string(source, unused) : 0;
    const std::string_view word = leading_word(source);
    const std::string_view token = source.substr(
        0, std::max({quoted, comment_size(source), long_bracket_size(source), word.size(), std::size_t{1}}));
    source.remove_prefix(token.size());
    if (const std::string_view problem = word_problem(word, before, source); !problem.empty()) {
      found.push_back({std::string(problem), {.line = line}});
    }
    line += static_cast<int>(std::ranges::count(token, '\n'));
    before = token;
  }
  return found;
}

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
