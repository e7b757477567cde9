#include <nlohmann/json.hpp>

#include <filesystem>

#include "base/files.h"
#include "base/pause.h"
#include "base/text.h"
#include "cli/flags/certificate_flags.h"
#include "cli/flags/cluster_flags.h"
#include "cli/output/terminal.h"

namespace projectgate::cli {
namespace {

struct CertsFlags {
  ClusterFlags cluster;
  CertificateFlags certificate;
  std::string namespace_name;
  std::string folder;
  bool rotate = false;
  bool wait = false;
};

Result<void> print_keyring(const certs::Keyring& keyring) {
  const certs::Facts facts = TRY(certs::examine(keyring.serving, keyring.ca_bundle));
  print(fmt::format("hosts:   {}\nexpires: {}\n", printable(join(facts.hosts, ", ")), format_timestamp(facts.expires)));
  if (keyring.next_step_at) {
    print(fmt::format("next:    {} at {}\n", keyring.next ? "switch to the new certificate" : "remove the old CA",
                      format_timestamp(*keyring.next_step_at)));
  }
  return {};
}

Result<void> write_certificate_files(const CertsFlags& flags) {
  if (!flags.certificate.secret.empty() || !flags.certificate.webhook_configuration.empty() || flags.rotate ||
      flags.wait) {
    return fail("--out only writes files; it goes with none of --tls-secret, --webhook-config, --rotate and --wait");
  }
  const certs::Keyring keyring =
      TRY(certs::first_keyring(TRY(certificate_terms(flags.certificate)), std::chrono::system_clock::now())).keyring;
  const std::filesystem::path folder = flags.folder;
  std::error_code error;
  for (const char* name : {"ca.crt", "tls.crt", "tls.key"}) {
    if (std::filesystem::exists(folder / name, error)) {
      return fail_at({folder / name}, "it exists already; remove it, or name another folder");
    }
  }
  std::filesystem::create_directories(folder, error);
  if (error) return fail_at({folder}, "cannot make the folder: {}", error.message());
  TRY(write_file(folder / "ca.crt", keyring.ca_bundle));
  TRY(write_file(folder / "tls.crt", keyring.serving.certificate));
  TRY(write_file(folder / "tls.key", keyring.serving.key, 0600));
  return print_keyring(keyring);
}

Result<void> keep_in_cluster(const CertsFlags& flags) {
  if (flags.certificate.secret.empty()) return fail("name a Secret with --tls-secret, or a folder with --out");
  certs::StoreOptions options = TRY(store_options(flags.certificate, flags.namespace_name));
  const kube::Client client = TRY(connect(flags.cluster));
  if (options.namespace_name.empty()) options.namespace_name = client.credentials().namespace_name;
  // A misspelt name must not leave a rotation half begun.
  TRY(client.get({kube::resources::webhook_configurations, "", options.webhook_configuration}));

  certs::Store store(client, std::move(options));
  TRY(store.reconcile(flags.rotate ? certs::Mandate::rotate_now : certs::Mandate::rotate_when_due, print_note));
  while (flags.wait && store.keyring()->is_rotating()) {
    pause_for(std::chrono::seconds(1), {});
    TRY(store.reconcile(certs::Mandate::rotate_when_due, print_note));
  }
  return print_keyring(*store.keyring());
}

Result<Exit> run_certs(const CertsFlags& flags) {
  TRY(flags.folder.empty() ? keep_in_cluster(flags) : write_certificate_files(flags));
  return Exit::success;
}

void define_certs(Command& command) {
  CertsFlags& flags = command.runs(run_certs);
  add_certificate_flags(command, flags.certificate);
  command.flag("-n,--namespace", flags.namespace_name, "The Secret's namespace (default: the context's)");
  command.flag("--rotate", flags.rotate, "Begin a rotation now; running replicas finish it");
  command.flag("--wait", flags.wait, "Stay, and take the remaining steps, until the rotation is over");
  command.flag("--out", flags.folder, "Write ca.crt, tls.crt and tls.key into this folder, and touch no cluster");
  add_cluster_flags(command, flags.cluster);
}

const CommandRegistration certs_command("certs", "Make and rotate the CA and the serving certificate", define_certs);

}  // namespace
}  // namespace projectgate::cli
