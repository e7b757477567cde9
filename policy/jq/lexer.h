#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate {

struct JqToken {
  enum class Kind : std::uint8_t {
    word,      // a function's name, a keyword or a bare key
    variable,  // `text` is the name without its `$`
    field,     // `text` is the name without its `.`
    number,
    format,        // `text` is the name without its `@`
    symbol,        // an operator or a bracket; `\(` opens an interpolation, and `)` closes it
    string_start,  // "
    string_text,   // with its escapes as written
    string_end,    // "
  };
  Kind kind;
  std::string_view text;  // points into the source
  std::size_t offset;     // of the token's first byte, `$` and `.` included
  std::size_t depth;      // how many brackets and quotes are open after it
};

// Splits jq source into tokens, and drops its comments. Fails if brackets or quotes do not pair up, so text that passes
// cannot reach outside parentheses put around it. It judges nothing else.
Result<std::vector<JqToken>> lex_jq(std::string_view source);

}  // namespace projectgate
