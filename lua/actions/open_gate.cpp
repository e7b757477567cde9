#include <nlohmann/json.hpp>

#include <algorithm>

#include "live/cluster_snapshot.h"
#include "live/listed_inventory.h"
#include "lua/actions/apply.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/file_inventory.h"
#include "policy/offline/listed_scopes.h"

namespace projectgate::lua {
namespace {

Result<Attribution> attribute_live_source(const Json& source, const Target& target, const RequestBuilder& requests,
                                          const Snapshot& snapshot, const ApplyTarget& cluster) {
  Request request = TRY(requests.build(Operation::update, source));
  // Another user would be exempt, whereas the action is to be judged all the same.
  request.actor = complete_actor({}, Role::server, snapshot.options.argocd_namespace);
  request.resource = TRY(cluster.discovery.for_object(source)).resource.plural;
  Attribution attribution = attribute(request, snapshot, [&cluster](const ObjectName& owner) {
    const kube::ServedResource* served = cluster.discovery.find_kind(group_of(owner.api_version), "", owner.kind);
    if (served == nullptr) return JsonView();
    const auto object = cluster.client.get({served->resource, owner.namespace_name, owner.name});
    return object ? JsonView::from(*object).value_or(JsonView()) : JsonView();
  });
  // An object that is exempt must not make all that its action creates exempt too.
  if (attribution.kind != Attribution::Kind::attributed) {
    attribution = {.reason = fmt::format("no Application manages {}; name a project with --project", describe(request)),
                   .adopts = true};
  }
  if (target.project.empty() && target.app.empty()) return attribution;

  const Candidate named = TRY(choose_candidate(target, snapshot));
  if (std::ranges::count(attribution.candidates, named.project, &Candidate::project) == 0) {
    attribution.candidates.push_back(named);
  }
  attribution.kind = Attribution::Kind::attributed;
  return attribution;
}

// Gives the rules of files their cluster: the real one, or else `inventory` and the source.
Result<void> give_cluster_objects(const Json& source, std::span<const Document> inventory, const ApplyTarget* cluster,
                                  Snapshot& snapshot, ActionGate& gate) {
  const std::string& project = gate.attribution.candidates.front().project;
  const std::shared_ptr<RuleEngine>& engine = snapshot.projects->shared_engine();
  if (cluster != nullptr) {
    snapshot.inventory = live::listed_inventory(cluster->client, engine);
  } else {
    std::vector<JsonView> objects = TRY(read_inventory(inventory, gate.requests));
    TRY(assume_scope(source, project, snapshot, gate.requests.scopes));
    if (const auto stored = gate.requests.build(Operation::create, source)) objects.push_back(stored->object);
    snapshot.inventory = inventory_of(std::move(objects), engine);
  }
  return refuse_problems(unknown_lookups(snapshot, project, gate.requests.scopes));
}

}  // namespace

Result<ActionGate> open_gate(const Json& source, const Target& target, const std::optional<Snapshot>& policies,
                             std::span<const Document> inventory, const ApplyTarget* cluster,
                             const std::string& argocd_namespace) {
  // An object from a cluster has its defaults, and a dry run gives them to what the action writes there.
  ActionGate gate{
      .snapshot = policies,
      .requests = {.default_namespace = target.namespace_name,
                   .actor = complete_actor(target.actor, Role::server,
                                           policies ? policies->options.argocd_namespace : argocd_namespace),
                   .applies_defaults = cluster == nullptr && !target.as_written}};
  if (gate.snapshot) {
    const Candidate candidate = TRY(choose_candidate(target, *gate.snapshot));
    gate.attribution = attributed_to(candidate);
    if (cluster == nullptr) gate.requests = request_builder(target, candidate, Role::server, *gate.snapshot);
  }
  // What the action creates goes beside its source, unless it names a namespace.
  if (std::string own = namespace_in(source); !own.empty()) gate.requests.default_namespace = std::move(own);
  if (cluster != nullptr) {
    for (const kube::ServedResource& served : cluster->discovery.resources) {
      gate.requests.scopes.add(served.resource.group, served.resource.kind, served.resource.namespaced);
    }
  }
  if (gate.snapshot) TRY(give_cluster_objects(source, inventory, cluster, *gate.snapshot, gate));
  if (gate.snapshot || cluster == nullptr) return gate;

  GateOptions options{.argocd_namespace = argocd_namespace};
  if (target.cluster != Cluster{}) options.cluster = target.cluster;
  auto fetched = live::fetch_snapshot(cluster->client, options, std::make_shared<RuleEngine>(1));
  if (!fetched) return fail("{}; or give the rules with -p", describe(fetched.error()));
  gate.attribution = TRY(attribute_live_source(source, target, gate.requests, *fetched, *cluster));
  gate.snapshot = std::move(*fetched);
  return gate;
}

}  // namespace projectgate::lua
