#include "suggest/cluster_sample.h"

#include <nlohmann/json.hpp>

#include <map>
#include <set>
#include <tuple>

#include "audit/scan.h"
#include "kube/discovery.h"
#include "kube/list.h"
#include "live/cluster_snapshot.h"
#include "policy/attribution/identity.h"
#include "policy/model/glob.h"

namespace projectgate::suggest {
namespace {

// The objects of one kind in one namespace.
struct Collection {
  std::string group;
  std::string kind;
  std::string namespace_name;

  bool operator<(const Collection& other) const {
    return std::tie(group, kind, namespace_name) < std::tie(other.group, other.kind, other.namespace_name);
  }
};

using NamesByCollection = std::map<Collection, std::set<std::string>>;

class ClusterReader {
 public:
  ClusterReader(const kube::Client& cluster, const ClusterQuery& query) : cluster_(cluster), query_(query) {}

  Result<Sample> read(const kube::Client& hub, const std::shared_ptr<RuleEngine>& engine) {
    sample_.setup = TRY(live::fetch_policy_documents(hub, sample_.argocd_namespace));
    if (!has_app_project(sample_.setup)) {
      return fail("the namespace {} holds no AppProject; pass --argocd-namespace", sample_.argocd_namespace);
    }
    audit::Snapshots snapshots{TRY(snapshot_under({}, sample_, engine))};
    Snapshot& snapshot = snapshots.current;
    snapshot.options = query_.gate;
    if (snapshot.projects->find(query_.project) == nullptr) {
      return fail("the cluster has no AppProject named {}", json_quoted(query_.project));
    }
    discovery_ = TRY(kube::discover(cluster_));
    TRY(read_applications(hub, snapshot));
    TRY(find_managed(snapshots));
    for (const auto& [collection, names] : wanted_) TRY(fetch(collection, names));
    if (sample_.objects.empty()) {
      return fail(
          "there is nothing to learn from: no Application of the project {} manages anything in this cluster; "
          "give its manifests{}",
          query_.project, elsewhere_.empty() ? "" : ", or see --hub-kubeconfig and --cluster-server");
    }
    name_blind_spots();
    return std::move(sample_);
  }

 private:
  Result<void> read_applications(const kube::Client& hub, Snapshot& snapshot) {
    const bool is_in_one_namespace = snapshot.projects->find(query_.project)->project.source_namespaces.empty();
    const kube::Ref applications{kube::resources::applications, is_in_one_namespace ? sample_.argocd_namespace : ""};
    TRY(kube::list(hub, applications, {.page_size = live::application_page_size}, [&](const JsonView& item) {
      Application application = read_application(item);
      if (application.project == query_.project && is_in_source_namespace(application, snapshot)) {
        if (deploys_to(application, query_.gate.cluster)) {
          add_application(item, sample_);
          read_status(item["status"]);
        } else {
          elsewhere_.push_back(app_name(application, sample_.argocd_namespace));
        }
        snapshot.applications.put(std::move(application));
      }
      return Result<void>{};
    }));
    return {};
  }

  // A tenant can list any object, so a list teaches nothing. A hook that succeeded was really written.
  void read_status(const JsonView& status) {
    const auto add = [&](const JsonView& resource, NamesByCollection& names) {
      Collection collection{std::string(resource["group"].text()), std::string(resource["kind"].text()),
                            std::string(resource["namespace"].text())};
      const kube::ServedResource* served = discovery_.find_kind(collection.group, "", collection.kind);
      if (served != nullptr && !served->resource.namespaced) collection.namespace_name.clear();
      names[collection].emplace(resource["name"].text());
    };
    for (const JsonView& resource : status["resources"].items()) add(resource, listed_);
    for (const JsonView& resource : status["operationState"]["syncResult"]["resources"].items()) {
      if (resource["hookType"].text().empty() || resource["hookType"].text() == "Skip") continue;
      add(resource, resource["hookPhase"].text() == "Succeeded" ? wanted_ : listed_);
    }
  }

  Result<void> find_managed(const audit::Snapshots& snapshots) {
    audit::ScanOptions options;
    options.projects = {query_.project};
    options.skipped_kinds = query_.skipped_kinds;
    options.on_judgement = [&](const audit::Judgement& each) {
      wanted_[{each.group, each.kind, each.namespace_name}].insert(each.name);
    };
    const audit::Summary summary = TRY(audit::scan(cluster_, snapshots, options));
    if (summary.gaps.empty()) return {};
    std::vector<std::string> unread;
    unread.reserve(summary.gaps.size());
    for (const audit::Gap& gap : summary.gaps) unread.push_back(gap.what);
    return fail(
        "a policy from a part of the cluster could be too tight, and {} cannot be read ({}); remove the "
        "cause, leave kinds out with --skip-kind, or give the manifests",
        some_of(unread), summary.gaps.front().reason);
  }

  // The scan keeps no object, so the collections in which it found any are listed again.
  Result<void> fetch(const Collection& collection, std::set<std::string> names) {
    const kube::ServedResource* served = discovery_.find_kind(collection.group, "", collection.kind);
    if (served == nullptr) {
      listed_[collection].merge(names);
      return {};
    }
    const kube::Resource& resource = served->resource;
    // No rule set reads the data of these.
    const bool needs_content = !resource.group.empty() || (resource.kind != "Secret" && resource.kind != "ConfigMap");
    const bool is_read = needs_content && !is_skipped(resource);
    if (is_read) {
      TRY(kube::list(cluster_, {resource, collection.namespace_name}, {.page_size = 25}, [&](const JsonView& item) {
        if (names.erase(std::string(item["metadata"]["name"].text())) == 0) return Result<void>{};
        return add_object(kube::typed_object(resource, item), false);
      }));
    }
    for (const std::string& name : names) {
      Json object = {{"apiVersion", resource.api_version()}, {"kind", resource.kind}, {"metadata", {{"name", name}}}};
      if (resource.namespaced) object["metadata"]["namespace"] = collection.namespace_name;
      TRY(add_object(object, needs_content));
    }
    return {};
  }

  bool is_skipped(const kube::Resource& resource) const {
    return any_glob_matches(query_.skipped_kinds, resource.kind) ||
           any_glob_matches(query_.skipped_kinds, qualified_kind(resource.group, resource.kind));
  }

  Result<void> add_object(const Json& object, bool is_name_only) {
    const Actor controller = complete_actor({}, Role::controller, sample_.argocd_namespace);
    const JsonView view = TRY(JsonView::from(object));
    const Request request = make_request(Operation::create, view, {}, controller);
    sample_.objects.push_back({.request = request, .is_name_only = is_name_only});
    return {};
  }

  void name_blind_spots() {
    std::vector<std::string> gone;
    for (const UsedObject& object : sample_.objects) {
      const Request& request = object.request;
      listed_[{request.group, request.kind, request.namespace_name}].erase(std::string(request.key().name));
      if (object.is_name_only) gone.push_back(describe(request));
    }
    std::vector<std::string> missing;
    for (const auto& [collection, names] : listed_) {
      for (const std::string& name : names) {
        missing.push_back(describe(ObjectKey{collection.group, collection.kind, collection.namespace_name, name}));
      }
    }
    const auto say = [&](std::string_view what, const std::vector<std::string>& names) {
      if (!names.empty()) sample_.blind_spots.push_back(fmt::format("{}: {}.", what, some_of(names)));
    };
    sample_.blind_spots.emplace_back(
        "A cluster does not show delete hooks, hooks that did not run in the last sync, or what has yet to be synced. "
        "The manifests do.");
    say("These are known by name only, so their images, hosts and settings may be denied", gone);
    say("These are in an Application's source, but were not found", missing);
    say("These Applications deploy to other clusters, which were not read", elsewhere_);
    say("These kinds were skipped", query_.skipped_kinds);
  }

  const kube::Client& cluster_;
  const ClusterQuery& query_;
  Sample sample_{
      .origin = Origin::cluster, .project = query_.project, .argocd_namespace = query_.gate.argocd_namespace};
  kube::Discovery discovery_;
  NamesByCollection wanted_;  // to learn from
  NamesByCollection listed_;  // to speak of, unless they are found
  std::vector<std::string> elsewhere_;
};

}  // namespace

Result<Sample> sample_of_cluster(const kube::Client& cluster, const kube::Client& hub, const ClusterQuery& query,
                                 const std::shared_ptr<RuleEngine>& engine) {
  return ClusterReader(cluster, query).read(hub, engine);
}

}  // namespace projectgate::suggest
