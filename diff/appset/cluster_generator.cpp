#include "diff/appset/cluster_generator.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "kube/list.h"

namespace projectgate::diff {
namespace {

constexpr const char* secret_type_label = "argocd.argoproj.io/secret-type";
constexpr const char* own_cluster_server = "https://kubernetes.default.svc";

Result<std::string> cluster_setting(const Json& secret, std::string_view key) {
  if (value_at(secret, {"stringData", key}).is_string()) return text_at(secret, {"stringData", key});
  auto decoded = base64_decode(text_at(secret, {"data", key}));
  if (!decoded) return fail("data.{} of a cluster Secret is not base64", key);
  return decoded;
}

// kubectl and other tools keep the whole Secret, credentials included, in an annotation.
bool holds_copy_of_secret(const std::pair<const std::string, std::string>& annotation) {
  if (has_text(annotation.first, "last-applied") || annotation.first == "objectset.rio.cattle.io/applied") return true;
  const Json copy = parse_json(annotation.second).value_or(Json());
  return copy.contains("data") || copy.contains("stringData");
}

Result<RegisteredCluster> read_cluster_secret(const Json& secret) {
  RegisteredCluster cluster;
  cluster.name = TRY(cluster_setting(secret, "name"));
  cluster.server = TRY(cluster_setting(secret, "server"));
  cluster.project = TRY(cluster_setting(secret, "project"));
  cluster.labels = text_map_at(secret, {"metadata", "labels"});
  cluster.annotations = text_map_at(secret, {"metadata", "annotations"});
  std::erase_if(cluster.annotations, holds_copy_of_secret);
  return cluster;
}

Json identity_parameters(const std::string& name, const std::string& server, const std::string& project) {
  return {{"name", name}, {"nameNormalized", normalized_name(name)}, {"server", server}, {"project", project}};
}

void add_metadata(Json& parameters, const char* field, const std::map<std::string, std::string>& members, bool is_go) {
  if (is_go) {
    if (!members.empty()) parameters["metadata"][field] = string_map(members);
    return;
  }
  for (const auto& [key, value] : members) parameters[fmt::format("metadata.{}.{}", field, key)] = value;
}

}  // namespace

bool is_cluster_secret(const Json& object) {
  return kind_in(object) == "Secret" && text_at(object, {"metadata", "labels", secret_type_label}) == "cluster";
}

Result<std::vector<RegisteredCluster>> registered_clusters(const Context& context) {
  std::vector<RegisteredCluster> clusters;
  if (!context.cluster) {
    for (const Document& document : context.generators.live) {
      if (!is_cluster_secret(document.value())) continue;
      clusters.push_back(TRY(located_at(document.where, read_cluster_secret(document.value()))));
    }
    return clusters;
  }
  const auto add = [&](const JsonView& secret) -> Result<void> {
    clusters.push_back(TRY(read_cluster_secret(secret.to_json())));
    return {};
  };
  const auto listed = kube::list(*context.cluster, {kube::resources::secrets, context.argocd_namespace},
                                 {.label_selector = fmt::format("{}=cluster", secret_type_label)}, add);
  if (listed) return clusters;
  if (listed.error().status != 403) return tl::make_unexpected(listed.error());
  return fail("you may not list the cluster Secrets in namespace {}; give them with --live, or use --server",
              context.argocd_namespace);
}

Result<ParameterSets> cluster_parameters(const Json& generator, std::span<const RegisteredCluster> clusters, bool is_go,
                                         Tally& tally) {
  const auto selector = TRY(read_selector(value_at(generator, {"selector"}), "selector"));
  std::map<std::string, const RegisteredCluster*> by_name;
  for (const RegisteredCluster& cluster : clusters) {
    if (selects(selector, cluster.labels)) by_name[cluster.name] = &cluster;
  }
  ParameterSets sets;
  // The cluster that runs Argo CD needs no Secret, but without one it has no labels to select.
  bool adds_own_cluster = selector.empty();
  for (const auto& [name, cluster] : by_name) {
    sets.push_back(identity_parameters(name, cluster->server, cluster->project));
    add_metadata(sets.back(), "labels", cluster->labels, is_go);
    add_metadata(sets.back(), "annotations", cluster->annotations, is_go);
    if (cluster->server == own_cluster_server) adds_own_cluster = false;
  }
  if (adds_own_cluster) sets.push_back(identity_parameters("in-cluster", own_cluster_server, ""));
  for (const Json& set : sets) TRY(tally.add(set));
  return sets;
}

}  // namespace projectgate::diff
