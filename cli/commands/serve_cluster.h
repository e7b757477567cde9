#pragma once

#include <memory>
#include <string>

#include "cli/flags/certificate_flags.h"
#include "cli/flags/cluster_flags.h"
#include "webhook/source.h"

// The part of `serve` that watches a cluster.
namespace projectgate::cli {

struct ServeClusterFlags {
  ClusterFlags cluster;
  CertificateFlags certificate;
  std::string hub_kubeconfig;
  std::string lease = "projectgate";

  // Whether any was given that -p would leave unused.
  bool names_a_cluster() const {
    return !cluster.kubeconfig.empty() || !cluster.context.empty() || !hub_kubeconfig.empty() ||
           !certificate.secret.empty();
  }
};

void add_serve_cluster_flags(Command& command, ServeClusterFlags& flags);

Result<std::unique_ptr<webhook::Source>> start_cluster_source(const ServeClusterFlags& flags,
                                                              const webhook::SourceContext& context);

}  // namespace projectgate::cli
