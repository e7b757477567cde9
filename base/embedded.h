#pragma once

#include <span>
#include <string_view>

namespace projectgate {

// A file compiled into the program by projectgate_embed() in cmake/targets.cmake.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

}  // namespace projectgate
