#pragma once

#include <string>
#include <vector>

#include "certs/store.h"
#include "cli/command.h"

// The flags of self-managed certificates, which `serve` and `certs` share.
namespace projectgate::cli {

struct CertificateFlags {
  std::string secret;
  std::string webhook_configuration;
  std::string mutating_configuration;
  std::vector<std::string> hosts;
  std::string lifetime = "8760h";
  std::string overlap = "10m";
};

void add_certificate_flags(Command& command, CertificateFlags& flags);

Result<certs::Terms> certificate_terms(const CertificateFlags& flags);
Result<certs::StoreOptions> store_options(const CertificateFlags& flags, const std::string& namespace_name);

}  // namespace projectgate::cli
