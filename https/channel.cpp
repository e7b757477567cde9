#include "https/channel.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace projectgate::https {

Channel::Channel(int socket) : socket_(socket), tls_(nullptr, SSL_free) {}

bool Channel::await(short events) {
  pollfd wanted = {.fd = socket_, .events = events};
  while (true) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    const int ready = poll(&wanted, 1, static_cast<int>(left.count()));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

// Whether the OpenSSL call that returned `result` is worth another try.
bool Channel::await_tls(int result) {
  const int cause = SSL_get_error(tls_.get(), result);
  if (cause == SSL_ERROR_WANT_READ) return await(POLLIN);
  if (cause == SSL_ERROR_WANT_WRITE) return await(POLLOUT);
  ERR_clear_error();
  return false;
}

bool Channel::accept_tls(const Certificate& certificate) {
  tls_.reset(SSL_new(certificate.context()));
  if (!tls_ || SSL_set_fd(tls_.get(), socket_) != 1) return false;
  int result = 0;
  while ((result = SSL_accept(tls_.get())) != 1 && await_tls(result)) {
  }
  return result == 1;
}

bool Channel::await_input() {
  return !unread_.empty() || (tls_ && SSL_has_pending(tls_.get()) == 1) || await(POLLIN);
}

void Channel::fill() {
  ssize_t count = 0;
  if (tls_) {
    // A handler may have left errors on this thread, which SSL_get_error() would take for ours.
    if (ERR_peek_error() != 0) ERR_clear_error();
    while ((count = SSL_read(tls_.get(), buffer_.data(), static_cast<int>(buffer_.size()))) <= 0 &&
           await_tls(static_cast<int>(count))) {
    }
  } else {
    while ((count = recv(socket_, buffer_.data(), buffer_.size(), 0)) < 0 && errno == EAGAIN && await(POLLIN)) {
    }
  }
  unread_ = {buffer_.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

std::string_view Channel::read(std::size_t size) {
  if (unread_.empty() && !expired()) fill();
  const std::string_view bytes = unread_.substr(0, size);
  unread_.remove_prefix(bytes.size());
  return bytes;
}

bool Channel::write(std::string_view bytes) {
  if (tls_ && ERR_peek_error() != 0) ERR_clear_error();
  while (!bytes.empty()) {
    std::size_t sent = 0;
    if (tls_) {
      if (SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &sent) != 1 && !await_tls(0)) return false;
    } else if (const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL); count >= 0) {
      sent = static_cast<std::size_t>(count);
    } else if (errno != EAGAIN || !await(POLLOUT)) {
      return false;
    }
    bytes.remove_prefix(sent);
  }
  return true;
}

void Channel::finish() {
  if (tls_) SSL_shutdown(tls_.get());
  shutdown(socket_, SHUT_WR);
  while (await(POLLIN) && recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) {
  }
}

}  // namespace projectgate::https
