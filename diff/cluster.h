#pragma once

#include "diff/context.h"

// What a preview reads from the cluster that runs Argo CD.
namespace projectgate::diff {

// Makes it the source of live Applications, the operator's switch, clusters' names, and the APIs that charts see.
Result<void> use_cluster(const kube::Client& client, Context& context);

// Gives a context that has a cluster, but no snapshot yet, the projects and policies there.
Result<void> use_cluster_policies(const GateOptions& options, Context& context);

// Lets the rules of a context that has a cluster and a snapshot read that cluster. A kind is listed when one first
// does.
void use_cluster_objects(Context& context);

// In place of that, for a context that has a snapshot. An object that names no namespace is in `default_namespace`.
Result<void> use_inventory_files(std::span<const Document> documents, const std::string& default_namespace,
                                 Context& context);

// Argo CD's repository Secrets, known hosts and certificates.
Result<KnownRepositories> fetch_known_repositories(const kube::Client& client, const std::string& argocd_namespace);

// The certificate that argocd-server serves, or its authority, as PEM.
Result<std::string> fetch_argocd_certificate(const kube::Client& client, const std::string& argocd_namespace);

}  // namespace projectgate::diff
