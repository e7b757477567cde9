#include "https/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "https/pem.h"

namespace projectgate::https {
namespace {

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
  while (const Owned<X509> next = read_certificate(*chain)) {
    if (SSL_CTX_add1_chain_cert(context, next.get()) != 1) break;
  }
  const bool reached_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  const std::string cause = take_openssl_error();
  if (!reached_end) return fail("a certificate after the first cannot be used: {}", cause);
  return {};
}

}  // namespace

Certificate::Certificate(std::shared_ptr<ssl_ctx_st> context)
    : context_(std::move(context)),
      not_before_(timestamp_of(X509_get0_notBefore(SSL_CTX_get0_certificate(context_.get())))),
      not_after_(timestamp_of(X509_get0_notAfter(SSL_CTX_get0_certificate(context_.get())))) {}

Result<Certificate> Certificate::from_pem(std::string_view chain, std::string_view key) {
  const Owned<BIO> certificates = reader_of(chain);
  const Owned<X509> first = read_certificate(*certificates);
  const auto private_key = read_private_key(key);
  if (!first) return fail("the certificate is not PEM text from BEGIN CERTIFICATE to END CERTIFICATE");
  if (!private_key) return fail("the key is not a PEM private key without a passphrase");

  auto context = TRY(make_context(first.get(), private_key->get()));
  TRY(add_intermediates(context.get(), certificates.get()));
  return Certificate(std::move(context));
}

}  // namespace projectgate::https
