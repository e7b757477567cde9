#include "https/pem.h"

#include <openssl/err.h>
#include <openssl/pem.h>

namespace projectgate::https {
namespace {

Owned<BIO> reader_of(std::string_view text) {
  return Owned<BIO>(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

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

Result<std::vector<Owned<X509>>> read_certificates(std::string_view pem) {
  const auto reader = reader_of(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, no_password, nullptr)) certificates.emplace_back(next);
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

}  // namespace projectgate::https
