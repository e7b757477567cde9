#include "https/certificate_files.h"

#include "base/files.h"

namespace projectgate::https {

Result<std::unique_ptr<FileWatch>> serve_certificate_files(Server& server, const std::string& chain_path,
                                                           const std::string& key_path) {
  const auto load = [&server, chain_path, key_path]() -> Result<FileWatch::Install> {
    const std::string chain = TRY(read_file(chain_path));
    const std::string key = TRY(read_file(key_path));
    const auto certificate = Certificate::from_pem(chain, key);
    if (!certificate) return fail("{} and {}: {}", chain_path, key_path, certificate.error().message);
    // With no other, an expired one keeps the process up and unready until it is renewed.
    if (server.certificate() && certificate->not_after() < std::chrono::system_clock::now()) {
      return fail_at({chain_path}, "the certificate expired at {}", format_timestamp(certificate->not_after()));
    }
    return [&server, loaded = *certificate] { server.set_certificate(loaded); };
  };
  return FileWatch::start("certificate", {chain_path, key_path}, load);
}

}  // namespace projectgate::https
