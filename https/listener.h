#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/process/descriptor.h"

namespace projectgate::https {

struct ListenAddress {
  std::string host;  // without brackets; empty for every interface
  std::string port;
};

// HOST:PORT, [IPV6]:PORT or :PORT.
Result<ListenAddress> parse_listen_address(std::string_view address);

struct Listener {
  Descriptor socket;
  std::string address;  // numeric, with the port that was really bound
};

Result<Listener> listen_on(std::string_view address);

}  // namespace projectgate::https
