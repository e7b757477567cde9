#pragma once

#include <openssl/types.h>

#include <string>

#include "base/error.h"
#include "https/client.h"

namespace projectgate::https {

// What one connection's handshakes read and write.
struct Handshake {
  std::string server_name;  // a DNS name or an IP address
  std::string objection;    // why the server's certificate was refused
};

// Has OpenSSL verify the server before anything is sent. `handshake` must outlive `context`.
Result<void> configure_tls(SSL_CTX& context, const Endpoint& endpoint, Handshake& handshake);

}  // namespace projectgate::https
