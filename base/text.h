#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate {

// Keeps empty pieces. The views point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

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
