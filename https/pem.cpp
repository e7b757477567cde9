#include "https/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <ctime>

namespace projectgate::https {
namespace {

std::string written_to(BIO& bio) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(&bio, &data);
  return {data, static_cast<std::size_t>(size)};
}

// OpenSSL would otherwise ask on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
  return -1;
}

}  // namespace

void OpensslFree::operator()(BIO* bio) const {
  BIO_free(bio);
}
void OpensslFree::operator()(EVP_PKEY* key) const {
  EVP_PKEY_free(key);
}
void OpensslFree::operator()(X509* certificate) const {
  X509_free(certificate);
}

Owned<BIO> reader_of(std::string_view text) {
  return Owned<BIO>(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

Owned<X509> read_certificate(BIO& reader) {
  return Owned<X509>(PEM_read_bio_X509(&reader, nullptr, no_password, nullptr));
}

Result<std::vector<Owned<X509>>> read_certificates(std::string_view pem) {
  const auto reader = reader_of(pem);
  std::vector<Owned<X509>> certificates;
  while (Owned<X509> next = read_certificate(*reader)) certificates.push_back(std::move(next));
  ERR_clear_error();
  if (certificates.empty()) return fail("holds no PEM certificate");
  return certificates;
}

Result<Owned<EVP_PKEY>> read_private_key(std::string_view pem) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_password, nullptr));
  ERR_clear_error();
  if (!key) return fail("holds no unencrypted PEM private key");
  return key;
}

std::string to_pem(const X509& certificate) {
  const Owned<BIO> writer(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(writer.get(), &certificate);
  return written_to(*writer);
}

std::string to_pem(const EVP_PKEY& key) {
  const Owned<BIO> writer(BIO_new(BIO_s_mem()));
  PEM_write_bio_PrivateKey(writer.get(), &key, nullptr, nullptr, 0, nullptr, nullptr);
  return written_to(*writer);
}

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown cause";
}

Timestamp timestamp_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  // The year 9999, which means "never expires", is past what a Timestamp holds.
  constexpr auto latest = std::chrono::duration_cast<std::chrono::seconds>(Timestamp::duration::max()).count();
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&parts), 0, latest));
}

}  // namespace projectgate::https
