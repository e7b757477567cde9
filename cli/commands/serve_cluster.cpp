#include "cli/commands/serve_cluster.h"

#include "webhook/cluster_source.h"

namespace projectgate::cli {

void add_serve_cluster_flags(Command& command, ServeClusterFlags& flags) {
  add_cluster_flags(command, flags.cluster);
  command.flag("--hub-kubeconfig", flags.hub_kubeconfig,
               "On a managed cluster: the kubeconfig of the cluster that runs Argo CD");
  command.flag("--lease", flags.lease, "The Lease, in projectgate's namespace, by which replicas choose a leader");
  add_certificate_flags(command, flags.certificate);
}

Result<std::unique_ptr<webhook::Source>> start_cluster_source(const ServeClusterFlags& flags,
                                                              const webhook::SourceContext& context) {
  const GateOptions& gate = context.options;
  if (!flags.hub_kubeconfig.empty() && gate.cluster == GateOptions().cluster) {
    return fail("with --hub-kubeconfig, say which destination this is with --cluster-server and --cluster-name");
  }
  if (flags.lease.empty()) return fail("--lease must not be empty");
  webhook::ClusterSourceOptions options = {.local = TRY(connect(flags.cluster))};
  if (!flags.hub_kubeconfig.empty()) options.hub = TRY(connect({.kubeconfig = flags.hub_kubeconfig}));
  const std::string home = gate.own_namespace.empty() ? options.local.credentials().namespace_name : gate.own_namespace;
  options.lease = {home, flags.lease};

  const CertificateFlags& certificate = flags.certificate;
  if (!certificate.secret.empty() || !certificate.webhook_configuration.empty() || !certificate.hosts.empty()) {
    if (!context.set_certificate) return fail("give either --tls-cert or --tls-secret and its flags, not both");
    options.certificates = TRY(store_options(certificate, home));
    if (certificate.hosts.empty()) return fail("--tls-secret needs --tls-host, such as <service>.<namespace>.svc");
  }
  return webhook::start_cluster_source(options, context);
}

}  // namespace projectgate::cli
