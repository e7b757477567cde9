#include <cstdint>
#include <cstdlib>

#include "policy/applications/tracking_id.h"

// Whatever parses is written back byte for byte, so no two texts stand for one id.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto id = projectgate::parse_tracking_id(text);
  if (id && projectgate::format_tracking_id(*id) != text) std::abort();
  return 0;
}
