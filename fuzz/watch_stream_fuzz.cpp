#include <cstdint>
#include <cstdlib>

#include "kube/watch_stream.h"
#include "policy/applications/application_index.h"

namespace projectgate::watch_stream_fuzz {

// What a watch of Applications makes of `bytes`, when they arrive `step` at a time.
std::string transcript(std::string_view bytes, std::size_t step) {
  std::string seen;
  ApplicationIndex index;
  kube::WatchStream stream([&](const kube::WatchEvent& event) {
    const JsonView metadata = event.object["metadata"];
    seen += metadata["resourceVersion"].text();
    if (event.kind == kube::WatchEvent::Kind::put) index.put(read_application(event.object));
    if (event.kind == kube::WatchEvent::Kind::erase) index.erase(metadata["namespace"].text(), metadata["name"].text());
  });
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    if (const auto fed = stream.feed(bytes.substr(at, step)); !fed) return seen + fed.error().message;
  }
  return seen;
}

}  // namespace projectgate::watch_stream_fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using projectgate::watch_stream_fuzz::transcript;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (transcript(bytes, size) != transcript(bytes, 1 + size % 7)) std::abort();
  return 0;
}
