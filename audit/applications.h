#pragma once

#include <string>

#include "kube/list.h"

namespace projectgate::audit {

// Visits the Applications of every namespace or, if RBAC forbids that, of Argo CD's. It holds one page at a time.
Result<void> for_each_application(const kube::Client& hub, const std::string& argocd_namespace,
                                  const kube::ItemHandler& visit);

}  // namespace projectgate::audit
