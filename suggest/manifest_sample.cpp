#include "suggest/manifest_sample.h"

#include <nlohmann/json.hpp>

#include <set>

#include "policy/model/kinds.h"
#include "policy/offline/unapplied.h"

namespace projectgate::suggest {
namespace {

std::string project_in(const Json& application) {
  const std::string project = text_at(application, {"spec", "project"});
  return project.empty() ? "default" : project;
}

// It allows everything, and has no location.
Document open_app_project(const std::string& name) {
  Json project = {{"apiVersion", "argoproj.io/v1alpha1"}, {"kind", "AppProject"}, {"metadata", {{"name", name}}}};
  project["spec"]["destinations"].push_back({{"server", "*"}, {"namespace", "*"}});
  project["spec"]["clusterResourceWhitelist"].push_back({{"group", "*"}, {"kind", "*"}});
  return make_document(std::move(project), {});
}

// An Application or ApplicationSet that puts more under the same policy.
bool is_child_in(const std::string& project, const Json& manifest) {
  if (is_application(manifest)) return project_in(manifest) == project;
  return is_of_kind(manifest, "argoproj.io", "ApplicationSet") &&
         project_in(value_at(manifest, {"spec", "template"})) == project;
}

}  // namespace

Result<std::vector<Document>> with_app_project(std::vector<Document> documents, std::string project) {
  if (has_app_project(documents)) return documents;
  std::set<std::string> named;
  for (const Document& each : documents) {
    if (is_application(each.value())) named.insert(project_in(each.value()));
  }
  if (project.empty() && named.size() == 1) project = *named.begin();
  if (project.empty()) return fail("the policy needs a project's name; pass --project, or -p with the AppProject");
  documents.push_back(open_app_project(project));
  return documents;
}

Result<Sample> sample_of_manifests(const std::string& project, std::vector<Document> setup, const Snapshot& snapshot,
                                   std::span<const Document> manifests, std::span<const Request> requests) {
  Sample sample{.project = project, .argocd_namespace = snapshot.options.argocd_namespace, .setup = std::move(setup)};
  for (const Document& each : sample.setup) {
    if (is_application(each.value()) && project_in(each.value()) == project) {
      add_application(TRY(JsonView::from(each.value())), sample);
    }
  }
  Scopes scopes = *snapshot.scopes;
  for (const Document& manifest : manifests) scopes.learn(manifest.value());

  std::vector<std::string> children;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const Request& request = requests[i];
    const Json& manifest = manifests[i].value();
    if (!why_never_applied(request.object).empty()) continue;
    const bool is_placed_by_guess = !request.namespace_name.empty() && namespace_in(manifest).empty();
    sample.objects.push_back(
        {.request = request,
         .where = manifests[i].where,
         .has_unknown_scope = is_placed_by_guess && !scopes.is_namespaced(request.group, request.kind).has_value()});
    if (is_child_in(project, manifest)) children.push_back(describe(request));
  }
  if (sample.objects.empty()) return fail("there is nothing to learn from: Argo CD applies none of these manifests");
  if (!children.empty()) {
    sample.blind_spots.push_back(
        fmt::format("The policy also covers what is deployed by {}. Those manifests count only if they were given too.",
                    some_of(children)));
  }
  return sample;
}

}  // namespace projectgate::suggest
