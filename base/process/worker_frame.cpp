#include "base/process/worker_frame.h"

#include <sys/socket.h>

#include <array>
#include <cstring>

#include "base/limits.h"

namespace projectgate {
namespace {

constexpr std::size_t largest_frame = 512 * limits::mib;

struct alignas(cmsghdr) PassedDescriptorSpace {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes{};
};

bool receive_exactly(int socket, char* into, std::size_t size) {
  while (size > 0) {
    errno = 0;
    const ssize_t received = recv(socket, into, size, MSG_WAITALL);
    if (received < 0 && errno == EINTR) continue;
    if (received <= 0) return false;
    into += received;
    size -= received;
  }
  return true;
}

}  // namespace

bool send_frame(int socket, FrameHeader header, std::string_view body, int passed) {
  header.size = static_cast<std::uint32_t>(body.size());
  std::array<iovec, 2> parts{{{&header, sizeof header}, {const_cast<char*>(body.data()), body.size()}}};
  msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  PassedDescriptorSpace space;
  if (passed >= 0) {
    message.msg_control = &space;
    message.msg_controllen = sizeof space;
    cmsghdr* control = CMSG_FIRSTHDR(&message);
    control->cmsg_len = CMSG_LEN(sizeof passed);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(control), &passed, sizeof passed);
  }
  while (parts[0].iov_len + parts[1].iov_len > 0) {
    ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return false;
    message.msg_controllen = 0;
    for (iovec& part : parts) {
      const std::size_t taken = std::min<std::size_t>(sent, part.iov_len);
      part = {static_cast<char*>(part.iov_base) + taken, part.iov_len - taken};
      sent -= static_cast<ssize_t>(taken);
    }
  }
  return true;
}

bool receive_frame(int socket, Frame& frame) {
  // Most frames fit, with their header, in one call.
  std::array<char, 16 * limits::kib> start;
  std::array<iovec, 2> parts{{{&frame.header, sizeof frame.header}, {start.data(), start.size()}}};
  PassedDescriptorSpace space;
  msghdr message{
      .msg_iov = parts.data(), .msg_iovlen = parts.size(), .msg_control = &space, .msg_controllen = sizeof space};
  ssize_t received = 0;
  do {
    errno = 0;
    received = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
  } while (received < 0 && errno == EINTR);
  if (received < static_cast<ssize_t>(sizeof frame.header)) return false;

  int passed = -1;
  if (const cmsghdr* control = CMSG_FIRSTHDR(&message)) std::memcpy(&passed, CMSG_DATA(control), sizeof passed);
  frame.passed = Descriptor(passed);

  const std::size_t have = received - sizeof frame.header;
  if (frame.header.size > largest_frame || have > frame.header.size) return false;
  frame.body.assign(start.data(), have).resize(frame.header.size);
  return receive_exactly(socket, frame.body.data() + have, frame.header.size - have);
}

}  // namespace projectgate
