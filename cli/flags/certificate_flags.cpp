#include "cli/flags/certificate_flags.h"

#include "cli/flags/duration_flag.h"

namespace projectgate::cli {

void add_certificate_flags(Command& command, CertificateFlags& flags) {
  command.flag("--tls-secret", flags.secret, "The Secret that keeps the self-managed CA and serving certificate");
  command.flag("--webhook-config", flags.webhook_configuration,
               "The ValidatingWebhookConfiguration whose webhooks get the caBundle");
  command.flag("--mutating-webhook-config", flags.mutating_configuration,
               "A MutatingWebhookConfiguration that gets it too");
  command.flag("--tls-host", flags.hosts, "A DNS name or IP address for the serving certificate");
  command.flag("--tls-lifetime", flags.lifetime, "Of a new certificate; it is rotated when a third is left");
  command.flag("--tls-overlap", flags.overlap, "How long both CAs are trusted before a rotation's switch, and after");
}

Result<certs::Terms> certificate_terms(const CertificateFlags& flags) {
  certs::Terms terms = {.lifetime = TRY(parse_duration("--tls-lifetime", flags.lifetime)),
                        .overlap = TRY(parse_duration("--tls-overlap", flags.overlap))};
  for (const std::string& host : flags.hosts) {
    auto canonical = certs::canonical_host(host);
    if (!canonical) return fail("--tls-host: {}", canonical.error().message);
    terms.hosts.push_back(std::move(*canonical));
  }
  return terms;
}

Result<certs::StoreOptions> store_options(const CertificateFlags& flags, const std::string& namespace_name) {
  if (flags.secret.empty() || flags.webhook_configuration.empty()) {
    return fail("self-managed certificates need both --tls-secret and --webhook-config");
  }
  certs::Terms terms = TRY(certificate_terms(flags));
  if (terms.lifetime < 6 * terms.overlap) {
    return fail("--tls-lifetime must be at least six times --tls-overlap, so that a rotation ends before the expiry");
  }
  return certs::StoreOptions{namespace_name, flags.secret, flags.webhook_configuration, std::move(terms),
                             flags.mutating_configuration};
}

}  // namespace projectgate::cli
