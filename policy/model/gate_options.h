#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "policy/model/project.h"

namespace projectgate {

constexpr const char* default_argocd_namespace = "argocd";

inline std::string or_default_namespace(const std::string& given) {
  return given.empty() ? default_argocd_namespace : given;
}

enum class Unattributed : std::uint8_t { deny, warn, allow };

// What the operator set on the command line.
struct GateOptions {
  std::string argocd_namespace = default_argocd_namespace;
  std::string own_namespace;  // exempt
  Cluster cluster = {"https://kubernetes.default.svc", "in-cluster"};
  bool is_spoke = false;  // Argo CD runs elsewhere, so an Application in this cluster is not one of its own
  Unattributed unattributed = Unattributed::deny;
  bool denies_unplanned = false;  // a sync for which no plan is to be had is refused
  bool warn_only = false;         // every finding that would deny warns instead
  bool require_policy = false;    // a project that no ProjectPolicy covers denies

  // User names, as globs. Left empty, the first two are those of a stock install in `argocd_namespace`, and
  // kube-system's argocd-manager. A user may be in both.
  std::vector<std::string> controller_users;
  std::vector<std::string> server_users;
  std::vector<std::string> impersonated_users;
};

// An Application names its cluster by server or by name; for our own we know both.
inline Cluster full_cluster(Cluster named, const GateOptions& options) {
  while (named.server.ends_with('/')) named.server.pop_back();  // as Argo CD does
  const bool is_ours = named.server.empty() ? !named.name.empty() && named.name == options.cluster.name
                                            : named.server == options.cluster.server && named.name.empty();
  return is_ours ? options.cluster : named;
}

}  // namespace projectgate
