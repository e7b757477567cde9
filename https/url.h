#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace projectgate::https {

struct Url {
  bool tls = true;
  std::string authority;  // host[:port], as written
  std::string host;       // an IPv6 address without its brackets
  int port = 0;
  std::string prefix;  // the path, without a final slash
};

// http[s]://host[:port][/prefix]. The error does not quote `text`, which may hold a password.
Result<Url> parse_url(std::string_view text);

}  // namespace projectgate::https
