#include "diff/access/authorize.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "diff/application_fields.h"
#include "policy/model/glob.h"

namespace projectgate::diff {
namespace {

Result<const Project*> project_named(const Context& context, const std::string& name) {
  const GovernedProject* governed = context.snapshot->projects->find(name);
  if (governed == nullptr) return fail("spec.project: there is no AppProject named {}", name);
  return &governed->project;
}

}  // namespace

tl::unexpected<kube::ApiError> permission_denied(const Application& application) {
  return kube::fail_with(403, fmt::format("permission denied: a preview of {}/{} needs get access to it and, if it "
                                          "does not exist yet, create access and "
                                          "no --live-name",
                                          application.namespace_name, application.name));
}

kube::ApiResult<Access> choose_access(const Context& context, const Json& live, const Json& proposed,
                                      std::vector<std::string>& warnings) {
  const Application current = summary_of(live.is_null() ? proposed : live);
  const Application next = summary_of(proposed.is_null() ? live : proposed);
  if (!TRY(context.may("get", current)) || (live.is_null() && !TRY(context.may("create", next)))) {
    return permission_denied(current);
  }
  if (live.is_null()) return Access::update;

  const Access read_only = context.full ? Access::full : Access::get;
  if (!TRY(context.may("update", current))) return read_only;
  const bool stays =
      current.project == next.project && current.namespace_name == next.namespace_name && current.name == next.name;
  if (stays || (TRY(context.may("get", next)) && TRY(context.may("update", next)))) return Access::update;
  warnings.push_back(
      fmt::format("you have no update access to {}/{} in project {}, so this is a preview with get access",
                  next.namespace_name, next.name, next.project));
  return read_only;
}

Application located(const Context& context, const Json& application) {
  Application app = summary_of(application);
  const auto known = std::find_if(context.clusters.rbegin(), context.clusters.rend(), [&](const Cluster& cluster) {
    return app.cluster.server.empty() ? cluster.name == app.cluster.name : cluster.server == app.cluster.server;
  });
  if (app.cluster == Cluster()) return app;
  if (known != context.clusters.rend()) app.cluster = *known;
  // Every cluster has both halves, so a project's `*` matches the one that we do not know.
  for (std::string* half : {&app.cluster.server, &app.cluster.name}) {
    if (half->empty()) *half = unknown_half;
  }
  return app;
}

std::vector<std::string> source_repos_of(const Context& context, const std::string& project) {
  const GovernedProject* governed = context.snapshot ? context.snapshot->projects->find(project) : nullptr;
  std::vector<std::string> patterns = governed == nullptr ? std::vector<std::string>() : governed->project.source_repos;
  for (const auto& repository : context.render.known.repositories) {
    if (repository.setting("project") == project) patterns.push_back(repository.url);
  }
  return patterns;
}

Result<void> check_sources(const Context& context, const Json& application) {
  if (!context.snapshot) return {};
  const Application app = summary_of(application);
  const auto& namespaces = TRY(project_named(context, app.project))->source_namespaces;
  const auto admits = [&](const std::string& pattern) { return destination_glob_matches(pattern, app.namespace_name); };
  if (app.namespace_name != context.argocd_namespace && std::ranges::none_of(namespaces, admits)) {
    return fail("metadata.namespace: {} is not in the sourceNamespaces of project {}", app.namespace_name, app.project);
  }
  const auto source_repos = source_repos_of(context, app.project);
  const auto sources = sources_of(application);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::string url = text_at(sources[index], {"repoURL"});
    if (permits_repository(source_repos, url)) continue;
    return fail("{}.repoURL: {} is not in the sourceRepos of project {}", source_path(application, index),
                json_quoted(split_user_info(url).url), app.project);
  }
  return {};
}

Result<void> check_destination(const Context& context, const Json& application) {
  if (!context.snapshot) return {};
  const Application app = located(context, application);
  if (permits_destination(*TRY(project_named(context, app.project)), app.cluster, app.destination_namespace)) return {};
  return fail("spec.destination: {} is not in the destinations of project {}",
              to_text(value_at(application, {"spec", "destination"})), app.project);
}

}  // namespace projectgate::diff
