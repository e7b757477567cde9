#include "webhook/file_source.h"

#include <malloc.h>

#include <map>
#include <mutex>
#include <tuple>

#include "base/file_watch.h"
#include "base/log.h"
#include "base/text.h"
#include "lua/button/stubs.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/file_inventory.h"

namespace projectgate::webhook {
namespace {

// The inventory by name, for the owners of an object and the workload of a Scale. Safe to use from many threads.
class NamedObjects {
 public:
  void replace(std::span<const JsonView> objects) {
    std::map<Name, JsonView> by_name;
    for (const JsonView& object : objects) {
      const ObjectKey key = key_of(object);
      by_name.insert_or_assign(Name(key.group, key.kind, key.namespace_name, key.name), object);
    }
    const std::lock_guard lock(mutex_);
    by_name_.swap(by_name);
  }

  JsonView find(const ObjectName& name) const {
    const std::lock_guard lock(mutex_);
    for (const std::string& namespace_name : {name.namespace_name, std::string()}) {
      const auto found = by_name_.find(Name(group_of(name.api_version), name.kind, namespace_name, name.name));
      if (found != by_name_.end()) return found->second;
    }
    return {};
  }

 private:
  using Name = std::tuple<std::string, std::string, std::string, std::string>;

  mutable std::mutex mutex_;
  std::map<Name, JsonView> by_name_;
};

// Safe to use from many threads.
class LoadedActions {
 public:
  void replace(std::optional<Document> config_map) {
    const std::lock_guard lock(mutex_);
    config_map_ = std::move(config_map);
  }

  Result<Document> get() const {
    const std::lock_guard lock(mutex_);
    if (config_map_) return *config_map_;
    return fail("the files of -p hold no ConfigMap {} in Argo CD's namespace; add it", lua::actions_config_map);
  }

 private:
  mutable std::mutex mutex_;
  std::optional<Document> config_map_;
};

std::optional<Document> actions_among(std::span<const Document> documents, const std::string& argocd_namespace) {
  std::optional<Document> last;
  for (const Document& document : documents) {
    const std::string home = namespace_in(document.value());
    if (lua::is_actions_config_map(document.value()) && (home.empty() || home == argocd_namespace)) last = document;
  }
  return last;
}

class FileSource : public Source {
 public:
  FileSource(std::unique_ptr<FileWatch> watch, std::shared_ptr<const NamedObjects> objects,
             std::shared_ptr<const LoadedActions> actions)
      : watch_(std::move(watch)), objects_(std::move(objects)), actions_(std::move(actions)) {}

  ObjectLookup lookup() override {
    if (!objects_) return {};
    return [objects = objects_](const ObjectName& name) { return objects->find(name); };
  }
  std::optional<Timestamp> last_sync() const override { return watch_->last_current(); }
  Result<Document> read_actions() const override { return actions_->get(); }

 private:
  std::unique_ptr<FileWatch> watch_;
  std::shared_ptr<const NamedObjects> objects_;  // null without an inventory
  std::shared_ptr<const LoadedActions> actions_;
};

// Gives the snapshot its inventory, and returns the objects of that.
Result<std::vector<JsonView>> load_inventory(const std::vector<std::string>& paths, Snapshot& snapshot) {
  RequestBuilder builder{.scopes = *snapshot.scopes, .defaults = snapshot.defaults};
  std::vector<JsonView> objects = TRY(read_inventory(TRY(read_documents(paths)), builder));
  TRY(refuse_problems(unknown_lookups(snapshot, "", builder.scopes)));
  std::erase_if(objects, [](const JsonView& object) { return key_of(object).is_secret(); });
  const auto inventory = inventory_of(objects, snapshot.projects->shared_engine());
  // Now, or the first review would wait for every object's keys.
  for (const SharedSource& source : snapshot.projects->cluster_sources()) TRY(inventory->table(source));
  snapshot.inventory = inventory;
  return objects;
}

}  // namespace

Result<std::unique_ptr<Source>> start_file_source(const std::vector<std::string>& paths,
                                                  const std::vector<std::string>& inventory_paths,
                                                  const SourceContext& context) {
  const auto named = inventory_paths.empty() ? nullptr : std::make_shared<NamedObjects>();
  const auto actions = std::make_shared<LoadedActions>();
  const auto load = [paths, inventory_paths, named, actions, context]() -> Result<FileWatch::Install> {
    const std::vector<Document> documents = TRY(read_documents(paths, {.field_lines = true}));
    const auto snapshot = std::make_shared<Snapshot>(TRY(make_snapshot(documents, context.options, context.engine)));
    TRY(refuse_problems(snapshot->projects->problems()));
    if (snapshot->projects->projects().empty()) return fail("there is no AppProject in {}", join(paths, ", "));
    std::vector<JsonView> objects;
    if (named) objects = TRY(load_inventory(inventory_paths, *snapshot));
    return [&feed = context.snapshots, snapshot, named, objects = std::move(objects), actions,
            config_map = actions_among(documents, snapshot->options.argocd_namespace)] {
      for (const Error& each : snapshot->misplaced) log_warning("misplaced document", {{"problem", describe(each)}});
      if (named) named->replace(objects);
      actions->replace(config_map);
      feed.publish(snapshot);
      // The parsed files were many times the snapshot's size, and glibc would keep their pages.
      malloc_trim(0);
    };
  };
  std::vector<std::string> watched = paths;
  append(watched, inventory_paths);
  auto watch = TRY(FileWatch::start("policies", watched, load));
  return std::make_unique<FileSource>(std::move(watch), named, actions);
}

}  // namespace projectgate::webhook
