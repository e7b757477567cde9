#include "https/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <ctime>

namespace projectgate::https {
namespace {

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};
using OwnedBio = std::unique_ptr<BIO, Release<BIO_free>>;
using OwnedKey = std::unique_ptr<EVP_PKEY, Release<EVP_PKEY_free>>;
using OwnedX509 = std::unique_ptr<X509, Release<X509_free>>;
using OwnedExtension = std::unique_ptr<X509_EXTENSION, Release<X509_EXTENSION_free>>;

constexpr long seconds_per_day = 24L * 60 * 60;

std::string take_openssl_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? reason : "unknown cause";
}

OwnedBio reader_of(std::string_view text) {
  return OwnedBio(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Without it, OpenSSL would ask on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
  return -1;
}

Timestamp timestamp_of(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  // The year 9999, which means "never expires", is past what a Timestamp holds.
  constexpr auto latest = std::chrono::duration_cast<std::chrono::seconds>(Timestamp::duration::max()).count();
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&parts), 0, latest));
}

Result<std::shared_ptr<SSL_CTX>> make_context(X509* certificate, EVP_PKEY* key) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return fail("cannot set up TLS: {}", take_openssl_error());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context.get(), "ECDHE+AESGCM:ECDHE+CHACHA20");
  // API servers never resume a session.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  // HTTP knows where a request ends, and a dismissed connection reads as one that ended without notice.
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  // One system call per record instead of two.
  SSL_CTX_set_read_ahead(context.get(), 1);

  if (SSL_CTX_use_certificate(context.get(), certificate) != 1) {
    return fail("the certificate cannot be used: {}", take_openssl_error());
  }
  if (SSL_CTX_use_PrivateKey(context.get(), key) != 1 || SSL_CTX_check_private_key(context.get()) != 1) {
    ERR_clear_error();
    return fail("the key does not belong to the first certificate");
  }
  return context;
}

Result<void> add_intermediates(SSL_CTX* context, BIO* chain) {
  while (const OwnedX509 next{PEM_read_bio_X509(chain, nullptr, no_passphrase, nullptr)}) {
    if (SSL_CTX_add1_chain_cert(context, next.get()) != 1) break;
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string cause = take_openssl_error();
  if (!reached_end) return fail("a certificate after the first cannot be used: {}", cause);
  return {};
}

bool add_extension(X509* certificate, int id, const std::string& value) {
  const OwnedExtension extension(X509V3_EXT_conf_nid(nullptr, nullptr, id, value.c_str()));
  return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
}

std::string alternative_names(std::span<const std::string> hosts) {
  std::string names;
  for (const std::string& host : hosts) {
    const bool is_address = host.find(':') != std::string::npos || host.find_first_not_of("0123456789.") == host.npos;
    names += fmt::format("{}{}:{}", names.empty() ? "" : ",", is_address ? "IP" : "DNS", host);
  }
  return names;
}

bool fill_and_sign(X509* certificate, EVP_PKEY* key, std::span<const std::string> hosts) {
  X509_NAME* name = X509_get_subject_name(certificate);
  const auto* common_name = reinterpret_cast<const unsigned char*>("projectgate");
  const auto serial = std::chrono::system_clock::now().time_since_epoch().count();
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set_int64(X509_get_serialNumber(certificate), serial) == 1 &&
         X509_gmtime_adj(X509_getm_notBefore(certificate), -seconds_per_day) != nullptr &&
         X509_gmtime_adj(X509_getm_notAfter(certificate), 365 * seconds_per_day) != nullptr &&
         X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, common_name, -1, -1, 0) == 1 &&
         X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key) == 1 &&
         add_extension(certificate, NID_subject_alt_name, alternative_names(hosts)) &&
         add_extension(certificate, NID_ext_key_usage, "serverAuth") && X509_sign(certificate, key, EVP_sha256()) > 0;
}

}  // namespace

Certificate::Certificate(std::shared_ptr<ssl_ctx_st> context)
    : context_(std::move(context)),
      not_before_(timestamp_of(X509_get0_notBefore(SSL_CTX_get0_certificate(context_.get())))),
      not_after_(timestamp_of(X509_get0_notAfter(SSL_CTX_get0_certificate(context_.get())))) {}

Result<Certificate> Certificate::from_pem(std::string_view chain, std::string_view key) {
  const OwnedBio certificates = reader_of(chain);
  const OwnedX509 first(PEM_read_bio_X509(certificates.get(), nullptr, no_passphrase, nullptr));
  const OwnedKey private_key(PEM_read_bio_PrivateKey(reader_of(key).get(), nullptr, no_passphrase, nullptr));
  ERR_clear_error();
  if (!first) return fail("the certificate is not PEM text from BEGIN CERTIFICATE to END CERTIFICATE");
  if (!private_key) return fail("the key is not a PEM private key without a passphrase");

  auto context = TRY(make_context(first.get(), private_key.get()));
  TRY(add_intermediates(context.get(), certificates.get()));
  return Certificate(std::move(context));
}

Result<Certificate> Certificate::self_signed(std::span<const std::string> hosts) {
  const OwnedKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const OwnedX509 certificate(X509_new());
  if (!key || !certificate || !fill_and_sign(certificate.get(), key.get(), hosts)) {
    return fail("cannot make a self-signed certificate: {}", take_openssl_error());
  }
  auto context = TRY(make_context(certificate.get(), key.get()));
  return Certificate(std::move(context));
}

std::string Certificate::to_pem() const {
  const OwnedBio out(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(out.get(), SSL_CTX_get0_certificate(context_.get()));
  char* text = nullptr;
  const long size = BIO_get_mem_data(out.get(), &text);
  return {text, static_cast<std::size_t>(size)};
}

}  // namespace projectgate::https
