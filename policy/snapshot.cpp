#include "policy/snapshot.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "policy/model/refuse_problems.h"

namespace projectgate {
namespace {

// Other kinds are passed over, so a slip in these two fields would silently switch a policy off.
Result<void> refuse_near_miss(const Document& document, const std::string& api_version, const std::string& kind) {
  constexpr std::array<std::string_view, 2> kinds = {"AppProject", "ProjectPolicy"};
  const bool ours = group_of(api_version) == "projectgate.dev";
  std::string meant = closest_word(kind, kinds);
  if (meant.empty() && ours && kind != "PolicyTest") meant = "ProjectPolicy";
  if (meant.empty()) return {};
  const std::string_view wanted = meant == "AppProject" ? "argoproj.io/v1alpha1" : "projectgate.dev/v1alpha1";
  if (kind == meant && api_version == wanted) return {};

  // Another product may have a kind of the same name, but then in a group unlike ours.
  const std::array<std::string_view, 2> groups = {"argoproj.io", "projectgate.dev"};
  const std::string_view group = group_of(api_version);
  if (group.find('.') != std::string_view::npos && closest_word(group, groups).empty()) return {};
  return fail_at(document.locate(kind == meant ? "apiVersion" : "kind"),
                 "this looks like the kind {0}, but would be passed over; write apiVersion: {1} and kind: {0}", meant,
                 wanted);
}

}  // namespace

Result<Snapshot> make_snapshot(std::span<const Document> documents, GateOptions options,
                               std::shared_ptr<RuleEngine> engine) {
  Snapshot snapshot{.options = std::move(options)};
  std::vector<Project> projects;
  std::vector<Policy> policies;
  const auto scopes = std::make_shared<Scopes>();
  snapshot.scopes = scopes;
  for (const Document& document : documents) {
    const std::string api_version = text_at(document.value(), {"apiVersion"});
    const std::string kind = text_at(document.value(), {"kind"});
    const std::string_view group = group_of(api_version);
    TRY(refuse_near_miss(document, api_version, kind));
    scopes->learn(document.value());
    if (kind == "AppProject" && group == "argoproj.io") {
      projects.push_back(read_project(document));
    } else if (kind == "ProjectPolicy" && group == "projectgate.dev") {
      policies.push_back(read_policy(document));
    } else if (kind == "Application" && group == "argoproj.io") {
      Application application = read_application(TRY(JsonView::from(document.value())));
      if (application.namespace_name.empty()) application.namespace_name = snapshot.options.argocd_namespace;
      snapshot.applications.put(std::move(application));
    } else if (kind == "ConfigMap" && text_at(document.value(), {"metadata", "name"}) == "argocd-cm") {
      snapshot.settings = TRY(read_settings(document));
    }
  }
  snapshot.projects =
      std::make_shared<ProjectIndex>(std::move(projects), std::move(policies), snapshot.settings, std::move(engine));
  return snapshot;
}

Result<Snapshot> load_snapshot(std::span<const std::string> paths, GateOptions options,
                               std::shared_ptr<RuleEngine> engine) {
  const std::vector<Document> documents = TRY(read_documents(paths, {.field_lines = true}));
  Snapshot snapshot = TRY(make_snapshot(documents, std::move(options), std::move(engine)));
  TRY(refuse_problems(snapshot.projects->problems()));
  return snapshot;
}

}  // namespace projectgate
