#include "https/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <system_error>

#include "base/text.h"

namespace projectgate::https {
namespace {

void set_option(const Descriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

std::string bound_address(const Descriptor& socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  getsockname(socket.get(), address, &size);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(), NI_NUMERICHOST | NI_NUMERICSERV);
  if (storage.ss_family == AF_INET6) return fmt::format("[{}]:{}", host.data(), port.data());
  return fmt::format("{}:{}", host.data(), port.data());
}

Result<Listener> listen_at(const char* host, const std::string& port) {
  const addrinfo wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(host, port.c_str(), &wanted, &found)) return fail("{}", gai_strerror(code));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  // As in Go, a name with both kinds of address means its IPv4 one.
  for (addrinfo* other = found; other != nullptr && found->ai_family != AF_INET; other = other->ai_next) {
    if (other->ai_family == AF_INET) found = other;
  }

  Descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket) return fail("{}", std::generic_category().message(errno));
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);  // accepted sockets inherit it
  if (found->ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0) {
    return fail("{}", std::generic_category().message(errno));
  }
  std::string address = bound_address(socket);
  return Listener{std::move(socket), std::move(address)};
}

const char* every_interface() {
  return Descriptor(socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0)) ? "::" : "0.0.0.0";
}

}  // namespace

Result<ListenAddress> parse_listen_address(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  const std::string_view port = colon == address.npos ? "" : address.substr(colon + 1);
  if (!parse_number<std::uint16_t>(port)) {
    return fail("cannot listen on \"{}\": write HOST:PORT or :PORT, with a port from 0 to 65535", address);
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return ListenAddress{std::string(host), std::string(port)};
}

Result<Listener> listen_on(std::string_view address) {
  const ListenAddress place = TRY(parse_listen_address(address));
  auto listener = listen_at(place.host.empty() ? every_interface() : place.host.c_str(), place.port);
  if (!listener) return fail("cannot listen on {}: {}", address, listener.error().message);
  return listener;
}

}  // namespace projectgate::https
