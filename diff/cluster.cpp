#include "diff/cluster.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/application_fields.h"
#include "kube/discovery.h"
#include "kube/list.h"
#include "live/cluster_snapshot.h"
#include "live/listed_inventory.h"
#include "policy/offline/file_inventory.h"

namespace projectgate::diff {
namespace {

Result<bool> full_switch_is_on(const kube::Client& client, const std::string& argocd_namespace) {
  for (const char* name : {"argocd-cmd-params-cm", "argocd-cm"}) {
    const auto map = client.find({kube::resources::config_maps, argocd_namespace, name});
    if (!map && map.error().status != 403) return tl::make_unexpected(map.error());
    if (map && text_at(*map, {"data", "server.enable.full.application.diff"}) == "true") return true;
  }
  return false;
}

Result<void> learn_kustomize_settings(const kube::Client& client, Context& context) {
  KustomizeSettings& settings = context.render.kustomize;
  if (settings.argocd_cm) return {};
  const auto map = client.find({kube::resources::config_maps, context.argocd_namespace, "argocd-cm"});
  if (!map && map.error().status != 403) return tl::make_unexpected(map.error());
  if (!map || map->is_null()) return {};
  settings.argocd_cm = text_map_at(*map, {"data"});
  settings.is_from_cluster = true;
  return {};
}

Result<void> learn_apis(const kube::Client& client, Context& context) {
  if (context.render.kube_version.empty()) {
    const auto version = TRY(client.send({.target = "/version"}, "read the cluster's version"));
    context.render.kube_version = text_at(TRY(parse_json(version)), {"gitVersion"});
  }
  const kube::Discovery discovery = TRY(kube::discover(client));
  std::set<std::string> apis;
  for (const auto& served : discovery.resources) {
    const kube::Resource& resource = served.resource;
    context.scopes.add(resource.group, resource.kind, resource.namespaced);
    // Argo CD knows only the kinds that it could watch, which leaves out those like v1/Binding.
    if (served.supports("list") && served.supports("watch")) {
      apis.insert({resource.api_version(), resource.api_version() + "/" + resource.kind});
    }
  }
  if (context.render.api_versions.empty()) context.render.api_versions.assign(apis.begin(), apis.end());
  return {};
}

Result<void> learn_clusters(const kube::Client& client, Context& context) {
  const auto add = [&](const JsonView& secret) -> Result<void> {
    std::string server = TRY(base64_decode(secret["data"]["server"].text()));
    std::string name = TRY(base64_decode(secret["data"]["name"].text()));
    context.clusters.push_back({std::move(server), std::move(name)});
    return {};
  };
  const auto listed = kube::list(client, {kube::resources::secrets, context.argocd_namespace},
                                 {.label_selector = "argocd.argoproj.io/secret-type=cluster"}, add);
  // A local user seldom may; a destination is then known only as the Application spells it.
  if (!listed && listed.error().status != 403) return tl::make_unexpected(listed.error());
  return {};
}

// Of all namespaces or, if that is forbidden, of Argo CD's.
kube::ApiResult<void> list_widely(const kube::Client& client, const kube::Resource& resource, const std::string& home,
                                  LiveFleet& live) {
  const bool is_set = resource.kind == "ApplicationSet";
  const auto add = [&](const JsonView& item) -> Result<void> {
    if (!is_set) live.index->put(read_application(item));
    Json object = kube::typed_object(resource, item);
    object["metadata"].erase("managedFields");
    if (object.contains("status") && object["status"].is_object()) {
      Json& status = object["status"];
      status.erase("operationState");
      // The last sync stands for a live side that does not render.
      if (const auto history = items_at(status, {"history"}); !history.empty()) {
        status["history"] = Json::array({history.back()});
      }
    }
    // Argo CD can do nothing with one whose project is no name.
    if (auto complete = (is_set ? complete_application_set : complete_application)(object, home)) {
      live.objects.push_back(std::move(*complete));
    }
    return {};
  };
  const kube::ListOptions options = {.page_size = live::application_page_size};
  auto listed = kube::list(client, {resource}, options, add);
  if (!listed && listed.error().status == 403) {
    TRY(kube::list(client, {resource, home}, options, add));
    live.warnings.push_back(fmt::format("{}s outside {} cannot be listed, and are left out", resource.kind, home));
    return {};
  }
  TRY(listed);
  return {};
}

Result<LiveFleet> list_live(const kube::Client& client, const std::string& argocd_namespace) {
  LiveFleet live = {.index = ApplicationIndex()};
  TRY(list_widely(client, kube::resources::applications, argocd_namespace, live));
  const auto sets =
      list_widely(client, {"argoproj.io", "v1alpha1", "applicationsets", "ApplicationSet"}, argocd_namespace, live);
  if (!sets && sets.error().status == 403) {
    live.warnings.emplace_back("ApplicationSets cannot be listed, so only their live Applications are previewed");
  } else if (!sets && sets.error().status != 404) {
    TRY(sets);
  }
  return live;
}

}  // namespace

Result<void> use_cluster(const kube::Client& client, Context& context) {
  context.cluster = context.secret_reader = client;
  context.find_live = [client](const std::string& namespace_name, const std::string& name) -> Result<Json> {
    return TRY(client.find({kube::resources::applications, namespace_name, name}));
  };
  context.list_live = [client, home = context.argocd_namespace] { return list_live(client, home); };
  context.full = context.full || TRY(full_switch_is_on(client, context.argocd_namespace));
  TRY(learn_clusters(client, context));
  TRY(learn_kustomize_settings(client, context));
  return learn_apis(client, context);
}

Result<void> use_cluster_policies(const GateOptions& options, Context& context) {
  if (context.snapshot || !context.cluster) return {};
  const auto documents = TRY(live::fetch_policy_documents(*context.cluster, options.argocd_namespace));
  context.snapshot = std::make_shared<Snapshot>(TRY(make_snapshot(documents, options, std::make_shared<RuleEngine>())));
  return {};
}

void use_cluster_objects(Context& context) {
  if (!context.snapshot || !context.cluster) return;
  const auto snapshot = std::make_shared<Snapshot>(*context.snapshot);
  live::use_listed_inventories(*context.cluster, *context.cluster, *snapshot);
  context.snapshot = snapshot;
}

Result<void> use_inventory_files(std::span<const Document> documents, const std::string& default_namespace,
                                 Context& context) {
  const auto snapshot = std::make_shared<Snapshot>(*context.snapshot);
  RequestBuilder builder{.scopes = context.scopes,
                         .default_namespace = default_namespace,
                         .defaults = snapshot->defaults,
                         .applies_defaults = !context.as_written};
  snapshot->inventory = inventory_of(TRY(read_inventory(documents, builder)), snapshot->projects->shared_engine());
  snapshot->defaults = std::move(builder.defaults);
  context.scopes = std::move(builder.scopes);
  context.snapshot = snapshot;
  context.has_inventory_files = true;
  return {};
}

Result<KnownRepositories> fetch_known_repositories(const kube::Client& client, const std::string& argocd_namespace) {
  KnownRepositories known;
  const auto add = [&](const JsonView& secret) -> Result<void> {
    Repository repository;
    for (const auto& [key, value] : secret["data"].members()) {
      repository.settings[std::string(key)] = TRY(base64_decode(value.text()));
    }
    repository.url = trim(repository.setting("url"));
    const bool is_template = secret["metadata"]["labels"]["argocd.argoproj.io/secret-type"].text() == "repo-creds";
    if (!repository.url.empty()) (is_template ? known.templates : known.repositories).push_back(std::move(repository));
    return {};
  };
  TRY(kube::list(client, {kube::resources::secrets, argocd_namespace},
                 {.label_selector = "argocd.argoproj.io/secret-type in (repository,repo-creds)"}, add));

  const Json hosts = TRY(client.find({kube::resources::config_maps, argocd_namespace, "argocd-ssh-known-hosts-cm"}));
  known.ssh_known_hosts = text_at(hosts, {"data", "ssh_known_hosts"});
  const Json authorities = TRY(client.find({kube::resources::config_maps, argocd_namespace, "argocd-tls-certs-cm"}));
  known.authorities = text_map_at(authorities, {"data"});
  return known;
}

Result<std::string> fetch_argocd_certificate(const kube::Client& client, const std::string& argocd_namespace) {
  for (const char* name : {"argocd-server-tls", "argocd-secret"}) {
    const Json secret = TRY(client.find({kube::resources::secrets, argocd_namespace, name}));
    for (const char* key : {"ca.crt", "tls.crt"}) {
      if (const auto encoded = text_at(secret, {"data", key}); !encoded.empty()) return base64_decode(encoded);
    }
  }
  return fail("namespace {} has no certificate of argocd-server; set --argocd-ca", argocd_namespace);
}

}  // namespace projectgate::diff
