#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/timestamp.h"
#include "kube/credentials.h"

namespace projectgate::kube {

// What a request presents to the server.
struct Identity {
  https::Endpoint endpoint;
  std::string token;
};

// Turns credentials into what is valid just now. Safe to use from many threads.
class IdentitySource {
 public:
  explicit IdentitySource(Credentials credentials) : credentials_(std::move(credentials)) {}

  const Credentials& credentials() const { return credentials_; }
  // Files are read each time. A plugin is run again when its answer is about to expire.
  Result<Identity> current();
  // After a 401.
  void forget();

 private:
  struct Issued {
    Identity identity;
    std::optional<Timestamp> expires;
  };
  static Result<Issued> run_plugin(const ExecPlugin& plugin, const https::Endpoint& endpoint);

  const Credentials credentials_;
  std::mutex mutex_;
  std::optional<Issued> issued_;
};

}  // namespace projectgate::kube
