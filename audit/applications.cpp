#include "audit/applications.h"

#include "live/cluster_snapshot.h"

namespace projectgate::audit {

Result<void> for_each_application(const kube::Client& hub, const std::string& argocd_namespace,
                                  const kube::ItemHandler& visit) {
  const kube::ListOptions options = {.page_size = live::application_page_size};
  auto listed = kube::list(hub, {kube::resources::applications}, options, visit);
  if (!listed && listed.error().status == 403) {
    listed = kube::list(hub, {kube::resources::applications, argocd_namespace}, options, visit);
  }
  TRY(std::move(listed));
  return {};
}

}  // namespace projectgate::audit
