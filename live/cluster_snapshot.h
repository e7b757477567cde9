#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json/document.h"
#include "kube/client.h"
#include "policy/snapshot.h"

namespace projectgate::live {

// Applications are large, and a page is held whole.
constexpr int application_page_size = 100;

// The AppProjects, ProjectPolicies and argocd-cm of Argo CD's namespace, fit for make_snapshot(). A cluster without the
// ProjectPolicy CRD has no policies. Needs `list` on the first two and `get` on argocd-cm.
Result<std::vector<Document>> fetch_policy_documents(const kube::Client& client, const std::string& argocd_namespace);

// The Applications of every namespace or, if RBAC forbids that, of Argo CD's.
Result<ApplicationIndex> fetch_applications(const kube::Client& client, const std::string& argocd_namespace);

// Both, read once. An unusable project or policy is no error here: see ProjectIndex::problems().
Result<Snapshot> fetch_snapshot(const kube::Client& client, GateOptions options, std::shared_ptr<RuleEngine> engine);

// An object from a cluster, without its managedFields. Messages call it by its kind and name.
Document document_of(const kube::Resource& resource, const JsonView& object);

}  // namespace projectgate::live
