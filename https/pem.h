#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/timestamp.h"

namespace projectgate::https {

struct OpensslFree {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(X509* certificate) const;
};

template <typename T>
using Owned = std::unique_ptr<T, OpensslFree>;

Owned<BIO> reader_of(std::string_view text);
// The next one. If it is null, OpenSSL's error queue says why.
Owned<X509> read_certificate(BIO& reader);
// At least one.
Result<std::vector<Owned<X509>>> read_certificates(std::string_view pem);
Result<Owned<EVP_PKEY>> read_private_key(std::string_view pem);

std::string to_pem(const X509& certificate);
std::string to_pem(const EVP_PKEY& key);

Timestamp timestamp_of(const ASN1_TIME* time);
std::string take_openssl_error();

}  // namespace projectgate::https
