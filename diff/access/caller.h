#pragma once

#include "diff/context.h"

// Who is asking, and what they may do. We decide neither: the system that issued the token does.
namespace projectgate::diff {

struct Caller {
  std::string name;
  Permissions may;
  Permissions may_on_set;
  AskArgoCd ask_argocd = {};  // only with a token of Argo CD
};

// Both fail with status 401 for a token that is not valid.
kube::ApiResult<Caller> argocd_caller(const https::Endpoint& argocd, const std::string& argocd_namespace,
                                      const std::string& token);
kube::ApiResult<Caller> kubernetes_caller(const kube::Client& client, const std::string& token);

// What Kubernetes grants the client's own user, on "applications" or "applicationsets".
Permissions own_permissions(const kube::Client& client, const std::string& plural);

// `permissions`, without any but get.
Permissions only_get(Permissions permissions);

}  // namespace projectgate::diff
