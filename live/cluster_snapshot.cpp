#include "live/cluster_snapshot.h"

#include <nlohmann/json.hpp>

#include "kube/list.h"
#include "live/listed_inventory.h"

namespace projectgate::live {
namespace {

kube::ApiResult<void> append_documents(const kube::Client& client, const kube::Ref& collection,
                                       std::vector<Document>& documents) {
  TRY(kube::list(client, collection, {}, [&](const JsonView& item) -> Result<void> {
    documents.push_back(document_of(collection.resource, item));
    return {};
  }));
  return {};
}

kube::ApiResult<ApplicationIndex> list_applications(const kube::Client& client, const std::string& namespace_name) {
  std::vector<Application> applications;
  TRY(kube::list(client, {kube::resources::applications, namespace_name}, {.page_size = application_page_size},
                 [&](const JsonView& item) -> Result<void> {
                   applications.push_back(read_application(item));
                   return {};
                 }));
  ApplicationIndex index;
  index.assign(std::move(applications));
  return index;
}

}  // namespace

Document document_of(const kube::Resource& resource, const JsonView& object) {
  Json value = kube::typed_object(resource, object);
  if (value["metadata"].is_object()) value["metadata"].erase("managedFields");
  return make_document(std::move(value), {fmt::format("{}/{}", resource.kind, object["metadata"]["name"].text())});
}

Result<std::vector<Document>> fetch_policy_documents(const kube::Client& client, const std::string& argocd_namespace) {
  std::vector<Document> documents;
  const auto projects = append_documents(client, {kube::resources::app_projects, argocd_namespace}, documents);
  if (!projects && projects.error().status == 404) return fail("the cluster has no AppProject CRD: is Argo CD there?");
  TRY(projects);
  const auto policies = append_documents(client, {kube::resources::project_policies, argocd_namespace}, documents);
  if (!policies && policies.error().status != 404) TRY(policies);
  const Json settings = TRY(client.find({kube::resources::config_maps, argocd_namespace, "argocd-cm"}));
  if (!settings.is_null())
    documents.push_back(document_of(kube::resources::config_maps, TRY(JsonView::from(settings))));
  return documents;
}

Result<ApplicationIndex> fetch_applications(const kube::Client& client, const std::string& argocd_namespace) {
  auto index = list_applications(client, "");
  if (!index && index.error().status == 403) index = list_applications(client, argocd_namespace);
  return TRY(std::move(index));
}

Result<Snapshot> fetch_snapshot(const kube::Client& client, GateOptions options, std::shared_ptr<RuleEngine> engine) {
  const auto documents = TRY(fetch_policy_documents(client, options.argocd_namespace));
  Snapshot snapshot = TRY(make_snapshot(documents, std::move(options), std::move(engine)));
  snapshot.applications = TRY(fetch_applications(client, snapshot.options.argocd_namespace));
  use_listed_inventories(client, client, snapshot);
  return snapshot;
}

}  // namespace projectgate::live
