#include "secrets/refresher.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <set>

#include "base/log.h"
#include "base/pause.h"
#include "base/text.h"
#include "kube/watch.h"
#include "live/cluster_snapshot.h"
#include "secrets/application_references.h"
#include "secrets/grants.h"

namespace projectgate::secrets {
namespace {

constexpr std::string_view refresh_annotation = "argocd.argoproj.io/refresh";

// Neither a namespace nor a name can hold an underscore, and a ConfigMap's key can.
std::string state_key(std::string_view namespace_name, std::string_view name) {
  return fmt::format("{}_{}", namespace_name, name);
}

// What we keep of each object in one watched collection. Its owner's mutex guards it.
template <typename Kept>
struct Mirror {
  std::map<std::string, Kept> objects;
  std::map<std::string, Kept> relisted;
  bool listed = false;
};

struct ReferringApplication {
  kube::Ref ref;
  std::string project;
  std::vector<FieldReference> references;
  bool refreshing;
};

// The versions that an Application should have been rendered with.
struct WantedRefresh {
  kube::Ref ref;
  std::string digest;
  bool must_wait;  // the end of the refresh under way will come as a watch event
};

struct VersionMirror {
  std::string kind;
  std::string namespace_name;
  Mirror<std::string> versions = {};
};

std::optional<ReferringApplication> keep_if_referring(const JsonView& object, const std::string& argocd_namespace) {
  const JsonView spec = object["spec"];
  const std::vector<JsonView> sources = spec["sources"].items();
  const auto has_plugin = [](const JsonView& source) { return source["plugin"].is_object(); };
  if (!has_plugin(spec["source"]) && !has_plugin(spec["sourceHydrator"]["drySource"]) &&
      std::ranges::none_of(sources, has_plugin))
    return std::nullopt;

  const kube::Ref ref{kube::resources::applications, std::string(object["metadata"]["namespace"].text()),
                      std::string(object["metadata"]["name"].text())};
  const Json application = {{"metadata", {{"namespace", ref.namespace_name}, {"name", ref.name}}},
                            {"spec", spec.to_json()}};
  // One with a malformed reference cannot be rendered until it is edited, and an edit renews it.
  Result<std::vector<FieldReference>> references = references_of(application, argocd_namespace);
  if (!references || references->empty()) return std::nullopt;
  return ReferringApplication{ref, std::string(spec["project"].text()), std::move(*references),
                              !object["metadata"]["annotations"][refresh_annotation].is_null()};
}

// False if it has to wait: Argo CD removes the annotation when the refresh under way ends, and would swallow ours.
Result<bool> request_hard_refresh(const kube::Client& client, const kube::Ref& ref) {
  const Json application = TRY(client.find(ref));
  if (application.is_null()) return true;
  if (!text_at(application, {"metadata", "annotations", refresh_annotation}).empty()) return false;
  Json patch;
  patch["metadata"]["resourceVersion"] = text_at(application, {"metadata", "resourceVersion"});
  patch["metadata"]["annotations"][refresh_annotation] = "hard";
  const kube::ApiResult<Json> patched = client.patch(ref, kube::PatchType::merge, patch);
  if (!patched && patched.error().status != 409) return tl::unexpected<Error>(patched.error());
  if (patched) log_info("refreshed", {{"namespace", ref.namespace_name}, {"application", ref.name}});
  return patched.has_value();
}

}  // namespace

struct Refresher::State {
  using Digests = std::map<std::string, std::string>;

  template <typename Kept, typename Keep>
  void watch(Mirror<Kept>& mirror, const kube::Ref& collection, const kube::WatchOptions& watch_options, Keep keep) {
    const auto store = [this, keep](std::map<std::string, Kept>& into, const JsonView& object, bool exists) {
      std::optional<Kept> kept = exists ? keep(object) : std::nullopt;
      const std::string key = state_key(object["metadata"]["namespace"].text(), object["metadata"]["name"].text());
      const std::lock_guard lock(mutex);
      if (into.erase(key) > 0 || kept) changed = true;
      if (kept) into.emplace(key, std::move(*kept));
    };
    watches.emplace_back(
        client, collection, watch_options,
        kube::WatchHandlers{
            .on_list_start = [&mirror] { mirror.relisted.clear(); },
            .on_list_item = [&mirror, store](const JsonView& item) { store(mirror.relisted, item, true); },
            .on_list_end =
                [this, &mirror] {
                  const std::lock_guard lock(mutex);
                  mirror.objects = std::exchange(mirror.relisted, {});
                  changed = mirror.listed = true;
                },
            .on_put = [&mirror, store](const JsonView& item) { store(mirror.objects, item, true); },
            .on_erase = [&mirror, store](const JsonView& item) { store(mirror.objects, item, false); }});
  }

  void start_watches() {
    watch(policies, {kube::resources::project_policies, options.gate.argocd_namespace}, {}, [](const JsonView& object) {
      return std::optional(read_policy(live::document_of(kube::resources::project_policies, object)));
    });
    watch(applications, {kube::resources::applications}, {.list = {.page_size = live::application_page_size}},
          [this](const JsonView& object) { return keep_if_referring(object, options.gate.argocd_namespace); });
    for (VersionMirror& mirror : sources) {
      const kube::Resource& resource =
          mirror.kind == "Secret" ? kube::resources::secrets : kube::resources::config_maps;
      watch(mirror.versions, {resource, mirror.namespace_name}, {.list = {.metadata_only = true}},
            [](const JsonView& object) {
              const JsonView metadata = object["metadata"];
              return std::optional(fmt::format("{}/{}", metadata["uid"].text(), metadata["resourceVersion"].text()));
            });
    }
  }

  bool is_ready() const {
    const std::lock_guard lock(mutex);
    return policies.listed && applications.listed &&
           std::ranges::all_of(sources, [](const VersionMirror& one) { return one.versions.listed; });
  }

  std::string_view version_of(const Reference& reference) {
    for (const VersionMirror& mirror : sources) {
      const bool watched = mirror.namespace_name.empty() || mirror.namespace_name == reference.namespace_name;
      if (mirror.kind != reference.kind || !watched) continue;
      const auto found = mirror.versions.objects.find(state_key(reference.namespace_name, reference.name));
      return found != mirror.versions.objects.end() ? std::string_view(found->second) : "missing";
    }
    if (unwatched.insert(reference.namespace_name).second) {
      log_warning("changes in this namespace refresh nothing; add it to refresh.namespaces",
                  {{"namespace", reference.namespace_name}});
    }
    return "unwatched";
  }

  // An object that is not granted has no version here, or refreshes would tell a tenant when it changes.
  std::map<std::string, WantedRefresh> current_digests() {
    const std::lock_guard lock(mutex);
    std::vector<Policy> all_policies;
    for (const auto& [key, policy] : policies.objects) {
      all_policies.push_back({.projects = policy.projects, .secrets = policy.secrets, .problems = policy.problems});
    }
    std::map<std::string, Grants> grants;
    std::map<std::string, WantedRefresh> digests;
    for (const auto& [key, application] : applications.objects) {
      const std::string& project = application.project;
      if (!grants.contains(project)) grants.emplace(project, grants_of(project, all_policies, options.gate));
      std::string versions;
      for (const auto& [field, reference] : application.references) {
        versions += fmt::format("{} {}\n", describe(reference),
                                authorise(reference, grants.at(project)) ? version_of(reference) : "refused");
      }
      // A ConfigMap's key is shorter than the longest namespace and name.
      digests[key.size() > 253 ? sha256_hex(key) : key] = {application.ref, sha256_hex(versions).substr(0, 16),
                                                           application.refreshing};
    }
    return digests;
  }

  // False if something is left for the next round. One Application's failure does not hold up the others.
  Result<bool> refresh_changed(const kube::Client& stoppable) {
    const kube::Ref state_ref{kube::resources::config_maps, options.gate.own_namespace, options.state_name};
    if (!stored) refreshed = *(stored = text_map_at(TRY(stoppable.find(state_ref)), {"data"}));

    const auto digests = current_digests();
    std::erase_if(refreshed, [&](const auto& known) { return !digests.contains(known.first); });
    Result<bool> complete = true;
    for (const auto& [key, wanted] : digests) {
      if (wanted.must_wait || (refreshed.contains(key) && refreshed[key] == wanted.digest)) continue;
      const Result<bool> requested = request_hard_refresh(stoppable, wanted.ref);
      if (requested && *requested) refreshed[key] = wanted.digest;
      if (complete && !(requested && *requested)) complete = requested;
    }
    if (refreshed != *stored) {
      Json object = {{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"data", refreshed}};
      object["metadata"]["name"] = options.state_name;
      TRY(stoppable.apply(state_ref, object, {.force = true}));
      stored = refreshed;
    }
    return complete;
  }

  void run(const std::stop_token& stop) {
    Backoff backoff;
    while (pause_for(std::chrono::milliseconds(250), stop)) {
      if (!is_ready() || !changed.exchange(false)) continue;
      const Result<bool> complete = refresh_changed(client.until(stop));
      if (complete && *complete) {
        backoff.reset();
        continue;
      }
      changed = true;
      if (complete || stop.stop_requested()) continue;
      log_error("cannot refresh", {{"error", describe(complete.error())}});
      backoff.pause(stop);
    }
  }

  kube::Client client;
  RefresherOptions options;
  mutable std::mutex mutex = {};
  std::atomic<bool> changed = false;
  Mirror<Policy> policies = {};
  Mirror<ReferringApplication> applications = {};
  std::vector<VersionMirror> sources = {};
  std::set<std::string> unwatched = {};
  Digests refreshed = {};
  std::optional<Digests> stored = {};
  std::list<kube::Watch> watches = {};
  std::jthread thread = {};
};

Refresher::Refresher(const kube::Client& client, RefresherOptions options)
    : state_(new State{client, std::move(options)}) {
  for (const std::string& namespace_name : state_->options.namespaces) {
    for (const char* kind : {"Secret", "ConfigMap"}) state_->sources.push_back({kind, namespace_name});
  }
  state_->start_watches();
  state_->thread = std::jthread([state = state_.get()](const std::stop_token& stop) { state->run(stop); });
}

Refresher::~Refresher() = default;

bool Refresher::is_ready() const {
  return state_->is_ready();
}

}  // namespace projectgate::secrets
