#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/json/json_view.h"
#include "kube/client.h"

namespace projectgate::kube {

struct WatchEvent {
  enum class Kind : std::uint8_t { put, erase, bookmark };
  Kind kind;
  JsonView object;
};

// Turns a watch's bytes, however they are cut up, into events.
class WatchStream {
 public:
  static constexpr std::size_t event_limit = 32 * limits::mib;

  explicit WatchStream(std::function<void(const WatchEvent&)> on_event) : on_event_(std::move(on_event)) {}

  // After an error, which may be one that the server sent, the stream is of no more use.
  ApiResult<void> feed(std::string_view bytes);

 private:
  ApiResult<void> read_event(std::string_view line);

  std::function<void(const WatchEvent&)> on_event_;
  std::string line_;
};

}  // namespace projectgate::kube
