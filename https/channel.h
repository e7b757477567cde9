#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string_view>

#include "https/certificate.h"

struct ssl_st;

namespace projectgate::https {

// Buffered reads and whole writes on a non-blocking socket that it does not own, in the clear or through TLS.
// Every call gives up at the deadline.
class Channel {
 public:
  explicit Channel(int socket);

  void expire_in(std::chrono::milliseconds time) { deadline_ = std::chrono::steady_clock::now() + time; }
  bool expired() const { return std::chrono::steady_clock::now() >= deadline_; }

  bool accept_tls(const Certificate& certificate);
  // Sleeps until the peer sends or closes. False at the deadline.
  bool await_input();
  // Up to `size` bytes, valid until the next read. Empty at the end, at the deadline and on an error.
  std::string_view read(std::size_t size);
  bool write(std::string_view bytes);
  // Closing with unread input resets the connection, and the peer may then lose our last response. So this ends our
  // side, and discards input until the peer ends its own.
  void finish();

 private:
  bool await(short events);
  bool await_tls(int result);
  void fill();

  int socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  std::chrono::steady_clock::time_point deadline_;
  std::array<char, 16384> buffer_;  // one TLS record
  std::string_view unread_;
};

}  // namespace projectgate::https
