#pragma once

#include <memory>
#include <string_view>

#include "base/error.h"
#include "base/timestamp.h"

struct ssl_ctx_st;

namespace projectgate::https {

// A serving certificate and its key, ready for handshakes (TLS 1.2 or later). Copies are cheap.
class Certificate {
 public:
  // `chain` starts with the server's own certificate. Fails if the key is not that certificate's.
  static Result<Certificate> from_pem(std::string_view chain, std::string_view key);

  Timestamp not_before() const { return not_before_; }
  Timestamp not_after() const { return not_after_; }
  ssl_ctx_st* context() const { return context_.get(); }

 private:
  explicit Certificate(std::shared_ptr<ssl_ctx_st> context);

  std::shared_ptr<ssl_ctx_st> context_;
  Timestamp not_before_;
  Timestamp not_after_;
};

}  // namespace projectgate::https
