#pragma once

#include <string>
#include <string_view>

#include "base/json/document_builder.h"

namespace projectgate {

// `text`, so that yaml-cpp finds the same lines in it as kubectl does. Refuses, through `builder`, what yaml-cpp would
// misread or could not hold in memory.
std::string text_for_yaml_cpp(std::string_view text, const DocumentBuilder& builder);

// yaml-cpp decodes the escapes `\_` and `\N` to Latin-1. This turns those bytes, and no others, into UTF-8.
std::string with_escapes_as_utf8(std::string_view scalar);

// What cannot be seen, but explains a syntax error on this line of `text`; or "".
std::string_view hidden_slip(std::string_view text, int line);

}  // namespace projectgate
