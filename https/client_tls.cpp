#include "https/client_tls.h"

#include <openssl/ssl.h>

#include "https/pem.h"

namespace projectgate::https {
namespace {

Handshake& handshake_of(const SSL* connection) {
  return *static_cast<Handshake*>(SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection)));
}

int note_objection(int accepted, X509_STORE_CTX* store) {
  if (accepted == 0) {
    auto* connection = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(store, SSL_get_ex_data_X509_STORE_CTX_idx()));
    handshake_of(connection).objection = X509_verify_cert_error_string(X509_STORE_CTX_get_error(store));
  }
  return accepted;
}

// httplib announces the host that it dials, but a proxy that routes by name needs tls-server-name.
void announce_server_name(const SSL* connection, int event, int /*result*/) {
  if ((event & SSL_CB_HANDSHAKE_START) == 0) return;
  SSL_set_tlsext_host_name(const_cast<SSL*>(connection), handshake_of(connection).server_name.c_str());
}

Result<void> verify_server(SSL_CTX& context, const std::string& ca, const std::string& name) {
  if (ca.empty()) {
    SSL_CTX_set_default_verify_paths(&context);
  } else {
    const auto roots = read_certificates(ca);
    if (!roots) return fail("the certificate authority {}", roots.error().message);
    for (const auto& root : *roots) X509_STORE_add_cert(SSL_CTX_get_cert_store(&context), root.get());
  }
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(&context);
  X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);  // like kubectl, trust an intermediate CA too
  if (X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) != 1 &&
      X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) != 1) {
    return fail("the server name is neither a host name nor an IP address");
  }
  SSL_CTX_set_verify(&context, SSL_VERIFY_PEER, note_objection);
  return {};
}

Result<void> present_certificate(SSL_CTX& context, const Endpoint& endpoint) {
  const auto chain = read_certificates(endpoint.client_certificate);
  if (!chain) return fail("the client certificate {}", chain.error().message);
  const auto key = read_private_key(endpoint.client_key);
  if (!key) return fail("the client key {}", key.error().message);
  if (SSL_CTX_use_certificate(&context, chain->front().get()) != 1) return fail("the client certificate is too weak");
  if (SSL_CTX_use_PrivateKey(&context, key->get()) != 1 || SSL_CTX_check_private_key(&context) != 1) {
    return fail("the client key is not the client certificate's");
  }
  for (std::size_t i = 1; i < chain->size(); ++i) SSL_CTX_add1_chain_cert(&context, (*chain)[i].get());
  return {};
}

}  // namespace

Result<void> configure_tls(SSL_CTX& context, const Endpoint& endpoint, Handshake& handshake) {
  SSL_CTX_set_app_data(&context, &handshake);
  SSL_CTX_set_min_proto_version(&context, TLS1_2_VERSION);
  if (!endpoint.server_name.empty()) SSL_CTX_set_info_callback(&context, announce_server_name);
  if (!endpoint.insecure) TRY(verify_server(context, endpoint.ca, handshake.server_name));
  if (!endpoint.client_certificate.empty()) TRY(present_certificate(context, endpoint));
  return {};
}

}  // namespace projectgate::https
