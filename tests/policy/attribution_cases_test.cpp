#include "tests/policy/attribution_cases.h"

#include <doctest/doctest.h>

#include "base/text.h"
#include "policy/applications/tracking_id.h"
#include "policy/decide.h"

namespace projectgate::attribution_cases {
namespace {

constexpr const char* projects = R"(
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: platform, namespace: argocd}
spec:
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a, namespace: argocd}
spec:
  sourceNamespaces: [team-a, "/^a-(dev|prod)$/"]
  destinations: [{server: "*", namespace: team-a}, {server: "*", namespace: shared}]
  destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: "team-a:deployer"}]
  clusterResourceWhitelist:
    - {group: "", kind: Namespace}
    - {group: "*", kind: CustomResourceDefinition, validation: [{jq: '.metadata.name != "protected"'}]}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-b, namespace: argocd}
spec:
  destinations: [{server: "*", namespace: team-b}, {server: "*", namespace: shared}]
  destinationServiceAccounts: [{server: "*", namespace: "*", defaultServiceAccount: deployer}]
)";

TrackingId parts_of(std::string_view key, std::string_view stamp = {}) {
  const auto id = parse_tracking_id(fmt::format("{}:{}", stamp, key));
  REQUIRE(id);
  return id.value_or(TrackingId{});
}

}  // namespace

JsonView view_of(const std::string& yaml) {
  if (yaml.empty()) return {};
  const auto documents = parse_documents(yaml, "case");
  REQUIRE_MESSAGE(documents.has_value(), yaml);
  return JsonView::from(documents->front().value()).value();
}

std::string object(std::string_view key, std::string_view stamp, std::string_view metadata) {
  const TrackingId id = parts_of(key, stamp);
  const std::string annotations =
      stamp.empty() ? "" : fmt::format("annotations: {{{}: '{}'}}, ", tracking_id_annotation, format_tracking_id(id));
  return fmt::format("{{apiVersion: {}v1, kind: {}, metadata: {{name: '{}', namespace: '{}', {}{}}}}}",
                     id.group.empty() ? "" : id.group + "/", id.kind, id.name, id.namespace_name, annotations,
                     metadata);
}

App::operator std::string() const {
  std::vector<std::string> resources;
  for (const std::string& key : lists) {
    const TrackingId id = parts_of(key);
    resources.push_back(fmt::format("{{group: '{}', kind: {}, namespace: '{}', name: '{}', {}}}", id.group, id.kind,
                                    id.namespace_name, id.name, resource_flags));
  }
  return fmt::format(
      "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: {}, resourceVersion: '1', {}}}, {}"
      "spec: {{project: {}, {}}}, status: {{sync: {{revision: r1}}, resources: [{}]}}}}",
      name, metadata, sync.empty() ? "" : "operation: {sync: {" + sync + "}}, ", project, spec, join(resources, ", "));
}

Snapshot snapshot_with(const std::vector<std::string>& documents, GateOptions options) {
  static const auto engine = std::make_shared<RuleEngine>(1);
  const auto parsed = parse_documents(projects + ("---\n" + join(documents, "\n---\n")), "case");
  REQUIRE(parsed.has_value());
  options.own_namespace = "projectgate";
  options.impersonated_users = {"system:serviceaccount:*:deployer"};
  auto snapshot = make_snapshot(*parsed, std::move(options), engine);
  REQUIRE(snapshot.has_value());
  REQUIRE(snapshot->projects->problems().empty());
  return std::move(*snapshot);
}

Request request_for(const Write& write) {
  Request request;
  request.object = view_of(write.object);
  request.old_object = view_of(write.old_object);
  if (!write.old_object.empty()) request.operation = write.object.empty() ? Operation::remove : Operation::update;
  const ObjectKey key = key_of(request.subject());
  request.group = key.group;
  request.kind = key.kind;
  request.namespace_name = key.namespace_name;
  request.name = key.name;
  request.actor.user = "system:serviceaccount:" + write.user;
  request.dry_run = write.dry_run;
  request.field_manager = write.field_manager;
  return request;
}

std::string summary(const Attribution& attribution, const Verdict& verdict) {
  if (attribution.kind == Attribution::Kind::exempt) return "exempt: " + attribution.reason;
  if (attribution.kind == Attribution::Kind::unattributed) return "unattributed";
  std::vector<std::string> parts;
  parts.reserve(attribution.candidates.size());
  for (const Candidate& candidate : attribution.candidates) {
    if (verdict.allowed_for == nullptr || verdict.allowed_for == &candidate) parts.push_back(candidate.app);
  }
  if (verdict.taken_from != nullptr) parts.push_back("takes from " + verdict.taken_from->app);
  if (attribution.adopts) parts.emplace_back("adopts");
  if (attribution.provisional) parts.emplace_back("provisional");
  return join(parts, ", ");
}

void check_cases(const std::vector<Case>& cases, const ObjectLookup& lookup) {
  for (const Case& each : cases) {
    INFO(each.name);
    const Request request = request_for(each.write);
    const Snapshot snapshot = snapshot_with(each.documents);
    const Attribution attribution = attribute(request, snapshot, lookup);
    CHECK(summary(attribution, decide(request, attribution, snapshot)) == each.expected);
  }
}

}  // namespace projectgate::attribution_cases
