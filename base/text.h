#pragma once

#include <cctype>
#include <charconv>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ranges.h"

namespace projectgate {

// Keeps empty pieces. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string_view trim(std::string_view text);
std::string on_one_line(std::string_view text);
std::string lower_case(std::string_view text);
inline bool is_alphanumeric(unsigned char letter) {
  return std::isalnum(letter) != 0;
}

// `text_of` gives each piece's text.
template <typename TextOf = std::identity>
std::string join(const auto& pieces, std::string_view separator, TextOf text_of = {}) {
  std::string joined;
  for (std::string_view before; const auto& piece : pieces) {
    joined.append(std::exchange(before, separator)).append(std::invoke(text_of, piece));
  }
  return joined;
}

// Nothing, unless all of `text` is a number that fits.
template <typename Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// `names` are in the order of the enumerators.
template <typename Enum>
std::optional<Enum> parse_name(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin())) : std::nullopt;
}

// One line that is safe on a terminal: control characters are written as escapes.
std::string printable(std::string_view text);
// Safe as XML or HTML text and as an attribute's value.
std::string escape_markup(std::string_view text);
// At most `size` bytes and an ellipsis, cut between characters.
std::string shortened(std::string_view text, std::size_t size);
// The candidate that `word` is most likely a misspelling of, or "".
std::string closest_word(std::string_view word, std::span<const std::string_view> candidates);

std::string base64_encode(std::string_view bytes);
Result<std::string> base64_decode(std::string_view text);
std::string sha256_hex(std::string_view bytes);

}  // namespace projectgate
