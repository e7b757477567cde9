#include "policy/applications/application.h"

#include <algorithm>
#include <functional>

#include "base/ranges.h"

namespace projectgate {
namespace {

bool is_blank(const JsonView& list_or_text) {
  return list_or_text.text().empty() && list_or_text.items().empty();
}

// Argo CD writes `revision` and `source` for an Application with one source, and their plurals for one with several.
bool revisions_differ(const JsonView& sync, const JsonView& compared) {
  if (!is_blank(compared["revisions"])) return sync["revisions"] != compared["revisions"];
  return sync["revision"].text() != compared["revision"].text();
}

bool sources_differ(const JsonView& sync, const JsonView& spec, const JsonView& compared_to) {
  const bool overridden = sync["source"].is_object() || !is_blank(sync["sources"]);
  const JsonView& applied = overridden ? sync : spec;
  if (!is_blank(applied["sources"])) return applied["sources"] != compared_to["sources"];
  return applied["source"] != compared_to["source"];
}

bool destinations_differ(const JsonView& wanted, const JsonView& compared) {
  const char* cluster = wanted["name"].text().empty() ? "server" : "name";
  return wanted["namespace"].text() != compared["namespace"].text() ||
         wanted[cluster].text() != compared[cluster].text();
}

bool list_is_stale(const JsonView& sync, const JsonView& spec, const JsonView& status) {
  const JsonView compared = status["sync"];
  if (compared.is_null()) return status["resources"].is_null();
  if (revisions_differ(sync, compared)) return true;
  // A comparison that failed still records its revision, but lists only what is live.
  for (const JsonView& condition : status["conditions"].items()) {
    if (condition["type"].text() == "ComparisonError") return true;
  }
  const JsonView compared_to = compared["comparedTo"];
  if (compared_to.is_null()) return false;
  return sources_differ(sync, spec, compared_to) ||
         (compared_to["destination"].is_object() &&
          destinations_differ(spec["destination"], compared_to["destination"]));
}

// `state` is `status.operationState` once the operation has begun. Its `syncResult` holds the revision as Argo CD
// resolved it, from the end of the first pass.
Sync read_sync(const JsonView& requested, const JsonView& state, const JsonView& application) {
  const JsonView spec = application["spec"];
  const JsonView result = state["syncResult"];
  const bool resolved = result.is_object() && !requested["retry"]["refresh"].is_true();
  const auto operation = std::make_shared<const SyncOperation>(read_sync_operation(application, requested, result));
  Sync sync{.own_manifests = !operation->manifests.empty(),
            .creates_namespace = operation->has_option("CreateNamespace=true"),
            .operation = operation,
            .started_at = std::string(state["startedAt"].text()),
            .has_spec_sources = syncs_spec_sources(*operation, spec)};
  sync.stale_list =
      sync.own_manifests || list_is_stale(resolved ? result : requested["sync"], spec, application["status"]);
  sync.updates_namespace = sync.creates_namespace && !operation->namespace_metadata.empty();
  return sync;
}

std::optional<Sync> running_sync(const JsonView& application) {
  const JsonView operation = application["operation"];
  const JsonView status = application["status"];
  const JsonView state = status["operationState"];
  const std::string_view phase = state["phase"].text();
  if (phase == "Running" && state["finishedAt"].is_string()) return std::nullopt;
  // Once it has begun, the controller follows its own copy of the operation, whatever becomes of the original.
  if (phase == "Running" || phase == "Terminating") {
    return read_sync(state["operation"].is_object() ? state["operation"] : operation, state, application);
  }
  if (operation.is_object()) return read_sync(operation, {}, application);
  if (status.members().empty() && application["metadata"]["resourceVersion"].is_null()) {
    return Sync{.stale_list = true, .creates_namespace = true, .updates_namespace = true, .assumed = true};
  }
  return std::nullopt;
}

void sort_hashes(std::vector<ObjectHash>& hashes) {
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  hashes.shrink_to_fit();
}

void read_resources(const JsonView& resources, Application& application) {
  for (const JsonView& resource : resources.items()) {
    const ObjectHash hash = hash_of(
        {resource["group"].text(), resource["kind"].text(), resource["namespace"].text(), resource["name"].text()});
    application.listed.push_back(hash);
    if (resource["hook"].is_true() || resource["requiresPruning"].is_true()) application.removable.push_back(hash);
  }
  sort_hashes(application.listed);
  sort_hashes(application.removable);
}

std::string_view without_trailing_slash(std::string_view url) {
  return url.substr(0, url.find_last_not_of('/') + 1);
}

}  // namespace

ObjectHash hash_of(const ObjectKey& key) {
  return std::hash<std::string>{}(fmt::format("{}/{}/{}/{}", key.group, key.kind, key.namespace_name, key.name));
}

bool Sync::operator==(const Sync& other) const {
  // The other fields follow from the operation.
  return stale_list == other.stale_list && started_at == other.started_at &&
         has_spec_sources == other.has_spec_sources &&
         (operation && other.operation ? *operation == *other.operation : operation == other.operation);
}

bool Application::lists(ObjectHash object) const {
  return std::ranges::binary_search(listed, object);
}

bool Application::would_remove(const ObjectKey& key) const {
  return deleting || std::ranges::binary_search(removable, hash_of(key));
}

Application read_application(const JsonView& object) {
  const JsonView metadata = object["metadata"];
  const JsonView destination = object["spec"]["destination"];
  const std::string_view project = object["spec"]["project"].text();
  Application application{
      .name = std::string(metadata["name"].text()),
      .namespace_name = std::string(metadata["namespace"].text()),
      .project = std::string(project.empty() ? "default" : project),
      .cluster = {std::string(destination["server"].text()), std::string(destination["name"].text())},
      .destination_namespace = std::string(destination["namespace"].text()),
      .sync = running_sync(object),
      .deleting = metadata["deletionTimestamp"].is_string(),
  };
  read_resources(object["status"]["resources"], application);
  return application;
}

Application read_starting_application(const JsonView& object) {
  Application application = read_application(object);
  application.sync = read_sync(object["operation"], {}, object);
  return application;
}

void remember_list(Application& application, const Application& before) {
  if (!application.sync || !application.sync->stale_list || !before.sync || before.sync->stale_list) return;
  const Sync& was = *before.sync;
  Sync& is = *application.sync;
  if (!is.operation || *is.operation != *was.operation) return;
  if (!was.started_at.empty() && was.started_at != is.started_at) return;
  is.stale_list = false;
  append(application.listed, before.listed);
  sort_hashes(application.listed);
  // The newer list would prune what this sync does not.
  application.removable = before.removable;
}

bool deploys_to(const Application& application, const Cluster& cluster) {
  const Cluster& destination = application.cluster;
  if (!destination.server.empty()) {
    return without_trailing_slash(destination.server) == without_trailing_slash(cluster.server);
  }
  return destination.name.empty() || destination.name == cluster.name;
}

std::string app_name(const Application& application, std::string_view argocd_namespace) {
  const std::string& home = application.namespace_name;
  return home.empty() || home == argocd_namespace ? application.name : home + "/" + application.name;
}

std::pair<std::string, std::string> split_app_name(const std::string& app, const std::string& argocd_namespace) {
  const std::size_t slash = app.find('/');
  return slash == std::string::npos ? std::pair(argocd_namespace, app)
                                    : std::pair(app.substr(0, slash), app.substr(slash + 1));
}

}  // namespace projectgate
