// The input is a pattern, a line break and a text. The shortcut for plain patterns must agree with the full matcher.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "policy/model/glob.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const std::string input(reinterpret_cast<const char*>(data), size);
  const std::size_t line_break = input.find('\n');
  if (line_break == std::string::npos) return 0;
  const std::string pattern = input.substr(0, line_break);
  const std::string text = input.substr(line_break + 1);

  const bool name = name_glob_matches(pattern, text);
  const bool destination = destination_glob_matches(pattern, text, '/');
  if ((name && !name_glob_is_valid(pattern)) || (destination && !destination_glob_is_valid(pattern))) std::abort();

  for (const char letter : input) {
    if ((letter & 0x80) != 0) return 0;  // both sides are UTF-8 by the time that they are matched
  }
  if (name != name_glob_matches("[x]" + pattern, "x" + text)) std::abort();
  if (destination != destination_glob_matches("[x]" + pattern, "x" + text, '/')) std::abort();
  return 0;
}
