#include "policy/snapshot.h"

#include <nlohmann/json.hpp>

#include <set>

#include "policy/model/kinds.h"
#include "policy/model/near_miss.h"
#include "policy/model/refuse_problems.h"

namespace projectgate {
namespace {

// The namespaces that may be Argo CD's: the one that is given, and those of the AppProjects.
std::set<std::string> argocd_namespaces(std::span<const Document> documents, const std::string& given) {
  std::set<std::string> names = {given};
  for (const Document& document : documents) {
    if (is_app_project(document.value())) names.insert(namespace_in(document.value()));
  }
  names.erase("");
  return names;
}

}  // namespace

Result<Snapshot> make_snapshot(std::span<const Document> documents, GateOptions options,
                               std::shared_ptr<RuleEngine> engine, const Revision* revision) {
  const std::set<std::string> homes = argocd_namespaces(documents, options.argocd_namespace);
  if (options.argocd_namespace.empty()) {
    const bool is_default = homes.empty() || homes.contains(default_argocd_namespace);
    options.argocd_namespace = is_default ? default_argocd_namespace : *homes.begin();
  }
  const auto scopes = std::make_shared<Scopes>();
  Snapshot snapshot{.options = std::move(options), .scopes = scopes};
  const std::string& home = snapshot.options.argocd_namespace;

  // Reports a document outside Argo CD's namespace. It is read all the same if an AppProject stands there, since
  // the files may be for two Argo CDs.
  const auto is_read = [&](const Document& document) {
    const std::string place = namespace_in(document.value());
    if (place.empty() || place == home || homes.empty()) return true;
    snapshot.misplaced.push_back(
        {fmt::format("metadata.namespace: a cluster reads this {} only in Argo CD's "
                     "namespace, {}{}; move it there, or pass --argocd-namespace {}",
                     kind_in(document.value()), home, homes.contains(place) ? "" : ", so it has no effect", place),
         document.locate("metadata.namespace")});
    return homes.contains(place);
  };

  std::vector<Project> projects;
  std::vector<Policy> policies;
  std::vector<Application> applications;
  for (const Document& document : documents) {
    const Json& object = document.value();
    TRY(refuse_near_miss(document));
    scopes->learn(object);
    snapshot.defaults.learn(object);
    if (is_app_project(object) && is_read(document)) projects.push_back(read_project(document));
    if (is_project_policy(object) && is_read(document)) policies.push_back(read_policy(document));
    if (is_argocd_cm(object) && is_read(document)) snapshot.settings = TRY(read_settings(document));
    if (is_application(object)) {
      Application application = read_application(TRY(JsonView::from(object)));
      if (application.namespace_name.empty()) application.namespace_name = home;
      applications.push_back(std::move(application));
    }
  }
  snapshot.applications.assign(std::move(applications));
  snapshot.projects = std::make_shared<const ProjectIndex>(
      revision == nullptr ? ProjectIndex(std::move(projects), std::move(policies), snapshot.settings, std::move(engine))
                          : revision->base.revised({.projects = std::move(projects),
                                                    .policies = std::move(policies),
                                                    .removed_projects = revision->removed_projects,
                                                    .removed_policies = revision->removed_policies},
                                                   snapshot.settings));
  if (snapshot.projects->context_sources().applications) {
    snapshot.application_objects = TRY(applications_among(documents, snapshot));
  }
  return snapshot;
}

Result<std::shared_ptr<const Inventory>> applications_among(std::span<const Document> documents,
                                                            const Snapshot& snapshot) {
  std::vector<JsonView> objects;
  for (const Document& document : documents) {
    if (!is_application(document.value()) || !value_at(document.value(), {"metadata"}).is_object()) continue;
    Json placed = document.value();
    if (namespace_in(placed).empty()) placed["metadata"]["namespace"] = snapshot.options.argocd_namespace;
    objects.push_back(TRY(JsonView::from(placed)));
  }
  return inventory_of(std::move(objects), snapshot.projects->shared_engine());
}

Result<Snapshot> load_snapshot(std::span<const std::string> paths, GateOptions options,
                               std::shared_ptr<RuleEngine> engine) {
  const std::vector<Document> documents = TRY(read_documents(paths, {.field_lines = true}));
  Snapshot snapshot = TRY(make_snapshot(documents, std::move(options), std::move(engine)));
  TRY(refuse_problems(snapshot.projects->problems()));
  return snapshot;
}

}  // namespace projectgate
