#include "live/watched_cluster.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/ranges.h"
#include "kube/failure_log.h"
#include "live/cluster_snapshot.h"
#include "live/index_log.h"
#include "live/object_watches.h"
#include "live/policy_status.h"
#include "live/watched_documents.h"

namespace projectgate::live {

// Joins the two halves of a snapshot, which change at their own pace.
class Assembly {
 public:
  explicit Assembly(const WatchedClusterOptions& options) : on_snapshot_(options.on_snapshot) {
    if (!options.with_applications) applications_.emplace();
  }

  void set_rules(Snapshot rules) {
    const std::lock_guard lock(mutex_);
    rules_ = std::move(rules);
    publish();
  }

  void set_applications(const ApplicationIndex& applications) {
    const std::lock_guard lock(mutex_);
    applications_ = applications;
    publish();
  }

  std::shared_ptr<const Snapshot> snapshot() const {
    const std::lock_guard lock(mutex_);
    return published_;
  }

 private:
  void publish() {
    if (!rules_ || !applications_) return;
    auto snapshot = std::make_shared<Snapshot>(*rules_);
    snapshot->applications = *applications_;
    published_ = std::move(snapshot);
    if (on_snapshot_) on_snapshot_(published_);
  }

  std::function<void(std::shared_ptr<const Snapshot>)> on_snapshot_;
  mutable std::mutex mutex_;
  std::optional<Snapshot> rules_;
  std::optional<ApplicationIndex> applications_;
  std::shared_ptr<const Snapshot> published_;
};

namespace {

constexpr std::chrono::seconds compile_retry{2};
// For the objects that new rules read. Meanwhile the old rules stand or, at the start, the webhook is not ready.
constexpr std::chrono::seconds first_objects_wait{60};
constexpr std::chrono::seconds later_objects_wait{15};

Application read_watched(const JsonView& object, const ApplicationIndex& known) {
  Application application = read_application(object);
  const Application* before = known.find(application.namespace_name, application.name);
  if (before != nullptr) remember_list(application, *before);
  return application;
}

kube::WatchHandlers application_handlers(Assembly& assembly, std::function<void(FinishedSync)> on_finished_sync,
                                         std::function<void()> on_current) {
  const auto index = std::make_shared<ApplicationIndex>();
  const auto incoming = std::make_shared<std::vector<Application>>();
  return {
      .on_list_start = [incoming] { incoming->clear(); },
      .on_list_item = [index, incoming](const JsonView& item) { incoming->push_back(read_watched(item, *index)); },
      .on_list_end =
          [index, incoming, &assembly] {
            index->assign(std::exchange(*incoming, {}));
            assembly.set_applications(*index);
          },
      .on_put =
          [index, &assembly, on_finished_sync = std::move(on_finished_sync)](const JsonView& object) {
            const auto before = on_finished_sync ? assembly.snapshot() : nullptr;
            if (index->put(read_watched(object, *index))) assembly.set_applications(*index);
            if (auto sync = before ? finished_sync(object, *before) : std::nullopt) on_finished_sync(std::move(*sync));
          },
      .on_erase =
          [index, &assembly](const JsonView& object) {
            index->erase(object["metadata"]["namespace"].text(), object["metadata"]["name"].text());
            assembly.set_applications(*index);
          },
      .on_current = std::move(on_current),
  };
}

// A rule can read any of it, in $appProject.
Json metadata_without_versions(const Document& document) {
  Json metadata = value_at(document.value(), {"metadata"});
  if (!metadata.is_object()) return metadata;
  metadata.erase("resourceVersion");
  metadata.erase("generation");
  return metadata;
}

// Goes by content: a new status changes the resourceVersion but no rule, and a changed CRD does the opposite.
bool means_the_same(const Document& left, const Document& right) {
  const auto same = [&](JsonPath path) { return value_at(left.value(), path) == value_at(right.value(), path); };
  return same({"spec"}) && same({"data"}) && metadata_without_versions(left) == metadata_without_versions(right);
}

// Adds the documents that are new or mean something else to `changed`, and returns the names of those that are gone.
// With `everything`, all count as changed.
std::vector<std::string> gather_changes(const DocumentsByName& before, const DocumentsByName& after, bool everything,
                                        std::vector<Document>& changed) {
  std::vector<std::string> removed;
  after.for_each_change_since(before, [&](const std::string& name, const auto* was, const auto* is) {
    if (is == nullptr) {
      removed.push_back(name);
    } else if (!everything && (was == nullptr || !means_the_same(**was, **is))) {
      changed.push_back(**is);
    }
  });
  if (everything) {
    for (const auto& [name, document] : after) changed.push_back(*document);
  }
  return removed;
}

}  // namespace

struct WatchedCluster::State {
  enum Feed : std::uint8_t { project_feed, policy_feed, settings_feed, application_feed, feed_count };

  State(const kube::Client& client, WatchedClusterOptions chosen, std::shared_ptr<RuleEngine> rule_engine)
      : options(std::move(chosen)),
        engine(std::move(rule_engine)),
        assembly(options),
        object_watches(options.gated.value_or(client), client, [this] { changed.call(); }),
        projects(watch(client, kube::resources::app_projects, project_feed,
                       {.relist = kube::Relist::after_every_watch, .absent_is_empty = true})),
        policies(watch(client, kube::resources::project_policies, policy_feed, {.absent_is_empty = true})),
        settings(watch(client, kube::resources::config_maps, settings_feed, {.list = kube::only_named("argocd-cm")})) {
    if (options.with_applications) {
      applications.emplace(client, kube::Ref{kube::resources::applications},
                           kube::WatchOptions{.list = {.page_size = application_page_size}, .absent_is_empty = true},
                           application_handlers(assembly, options.on_finished_sync, sync_marker(application_feed)));
    }
    if (options.writes_status) status.emplace(client, options.writes_status);
    compiler = std::jthread([this](const std::stop_token& stop) {
      while (changed.wait(must_compile_again() ? compile_retry : std::chrono::hours(1), stop)) compile(stop);
    });
  }

  WatchedDocuments watch(const kube::Client& client, const kube::Resource& resource, Feed feed,
                         kube::WatchOptions how) {
    return {client,
            {resource, options.gate.argocd_namespace},
            std::move(how),
            [this] { changed.call(); },
            sync_marker(feed)};
  }

  std::function<void()> sync_marker(Feed feed) {
    return [this, feed] { syncs[feed] = std::chrono::system_clock::now(); };
  }

  // Argo CD runs on with globalProjects that it cannot parse, so they must hold up neither readiness nor the other
  // settings. The last good ones stand in; at start-up there are none, which is how Argo CD reads them.
  std::vector<Document> usable_settings(const DocumentsByName& stored) {
    std::vector<Document> found;
    for (const auto& [name, document] : stored) found.push_back(*document);
    const auto read = found.empty() ? Result<Settings>() : read_settings(found.front());
    if (read) {
      good_global_projects = found.empty() ? "" : text_at(found.front().value(), {"data", "globalProjects"});
      settings_failures.succeeded();
      return found;
    }
    settings_failures.failed(read.error());
    Json mended = found.front().value();
    mended["data"]["globalProjects"] = good_global_projects;
    return {make_document(std::move(mended), found.front().where)};
  }

  // Rules that found no worker to compile them deny their projects, and no edit may ever come to end that.
  bool must_compile_again() const { return index && index->was_interrupted(); }

  void compile(const std::stop_token& stop) {
    const auto project_documents = projects.all();
    const auto policy_documents = policies.all();
    const auto found_settings = settings.all();
    if (!project_documents || !policy_documents || !found_settings) return;
    const std::vector<Document> settings_documents = usable_settings(*found_settings);

    const ProjectIndex empty(engine);
    std::vector<Document> documents;
    const Revision revision{
        .base = index ? *index : empty,
        .removed_projects = gather_changes(compiled_projects, *project_documents, must_compile_again(), documents),
        .removed_policies = gather_changes(compiled_policies, *policy_documents, must_compile_again(), documents)};
    if (!index || !documents.empty() || !revision.removed_projects.empty() || !revision.removed_policies.empty() ||
        !std::ranges::equal(settings_documents, compiled_settings, means_the_same)) {
      append(documents, settings_documents);
      auto rules = make_snapshot(documents, options.gate, engine, &revision);
      if (!rules) return log_error("cannot load projects and policies", {{"error", describe(rules.error())}});
      if (options.with_objects) object_watches.supply(*rules, index ? later_objects_wait : first_objects_wait, stop);
      index = rules->projects;
      assembly.set_rules(*rules);
      object_watches.end_unneeded();
      index_log.loaded(*rules);
    }
    compiled_projects = *project_documents;
    compiled_policies = *policy_documents;
    compiled_settings = settings_documents;
    if (status) status->report(index, *policy_documents, object_watches.problems());
  }

  const WatchedClusterOptions options;
  const std::shared_ptr<RuleEngine> engine;
  Assembly assembly;
  std::array<std::atomic<Timestamp>, feed_count> syncs{};
  Wakeup changed;

  // The compiler thread's own.
  std::string good_global_projects;
  kube::FailureLog settings_failures{"read argocd-cm"};
  DocumentsByName compiled_projects;
  DocumentsByName compiled_policies;
  std::vector<Document> compiled_settings;
  std::shared_ptr<const ProjectIndex> index;
  IndexLog index_log;
  ObjectWatches object_watches;

  // Each has a thread that uses what stands above it.
  WatchedDocuments projects;
  WatchedDocuments policies;
  WatchedDocuments settings;
  std::optional<kube::Watch> applications;
  std::optional<PolicyStatusWriter> status;
  std::jthread compiler;
};

WatchedCluster::WatchedCluster(const kube::Client& client, WatchedClusterOptions options,
                               std::shared_ptr<RuleEngine> engine)
    : state_(std::make_unique<State>(client, std::move(options), std::move(engine))) {}

WatchedCluster::~WatchedCluster() = default;

std::shared_ptr<const Snapshot> WatchedCluster::snapshot() const {
  return state_->assembly.snapshot();
}

std::optional<Timestamp> WatchedCluster::last_sync() const {
  const std::size_t feeds = state_->applications ? State::feed_count : State::application_feed;
  Timestamp oldest = Timestamp::max();
  for (std::size_t feed = 0; feed < feeds; ++feed) oldest = std::min(oldest, state_->syncs[feed].load());
  return oldest == Timestamp() ? std::nullopt : std::optional(oldest);
}

}  // namespace projectgate::live
