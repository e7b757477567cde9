#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/process/descriptor.h"

// What a worker and its parent say to each other. Each speaks in turn, one frame at a time.
namespace projectgate {

constexpr std::string_view worker_flag = "--internal-worker";
constexpr int worker_socket = 3;

#ifdef PROJECTGATE_SANITIZED
constexpr int instrumentation_slowdown = 4;
#else
constexpr int instrumentation_slowdown = 1;
#endif

// A request that comes with a descriptor asks for a fork that serves it; the reply's `memory` is then its pid.
struct FrameHeader {
  std::uint32_t size = 0;
  std::uint32_t ending = 0;
  std::uint64_t milliseconds = 0;
  std::uint64_t memory = 0;
};

struct Frame {
  FrameHeader header;
  std::string body;
  Descriptor passed;
};

// Safe in a signal handler.
bool send_frame(int socket, FrameHeader header, std::string_view body, int passed = -1);
// False at the end of the stream, on a time-out, and for a frame that makes no sense; errno is EAGAIN only on a
// time-out. Reuses the memory of `frame`.
bool receive_frame(int socket, Frame& frame);

}  // namespace projectgate
