#include <doctest/doctest.h>

#include "tests/policy/attribution_cases.h"

namespace projectgate::attribution_action_test {

using namespace attribution_cases;

const std::string web = "apps/Deployment:shared/web";
const std::string pod = "/Pod:shared/web-1-a";
const App team_a{"a", "team-a", {web, "batch/CronJob:shared/nightly", "/Service:shared/web"}};
const App platform{"p", "platform"};

std::string owned_by(const std::string& api_version, const std::string& kind, const std::string& name) {
  return fmt::format("ownerReferences: [{{apiVersion: {}, kind: {}, name: {}}}]", api_version, kind, name);
}

const std::string in_replica_set = owned_by("apps/v1", "ReplicaSet", "web-1");

JsonView live_object(const ObjectName& name) {
  CHECK(name.kind != "Secret");
  if (name.name == "web-1-a") return view_of(object(pod, "", in_replica_set));
  if (name.name == "loop") return view_of(object("/Pod:shared/loop", "", owned_by("v1", "Pod", "loop")));
  if (name.name != "web-1") return {};
  return view_of(object("apps/ReplicaSet:shared/web-1", "", owned_by("apps/v1", "Deployment", "web")));
}

// clang-format off
TEST_CASE("argocd-server's write belongs to the tree that the old object is in") {
  const std::string job = "batch/Job:shared/now";
  const std::string crd = "apiextensions.k8s.io/CustomResourceDefinition:/protected";
  check_cases({
      {"old id", {team_a}, {server, object(web, "a"), object(web, "a")}, "a"},
      {"never the new id", {team_a, platform}, {server, object(web, "p"), object(web, "a")}, "a"},
      {"nor on a create", {platform}, {server, object(job, "p"), ""}, "unattributed"},
      {"listed only", {team_a}, {server, "", object(web)}, "a, adopts"},
      {"listed by a rival", {team_a, App{"b", "team-b", {web}}}, {server, "", object(web, "a")}, "a, b, takes from a"},
      {"an id that it gave away", {team_a, platform}, {server, object(web, "p"), object(web, "p")}, "p, a, takes from p"},
      {"an id on a CRD", {platform, App{"a", "team-a", {crd}}}, {server, "", object(crd, "p")}, "a"},
      {"a grandchild", {team_a}, {server, "", object(pod, "", in_replica_set)}, "a"},
      {"one whose parent a rival lists", {team_a, App{"b", "team-b", {web}}}, {server, "", object(pod, "", in_replica_set)}, "a, b, takes from a"},
      {"a forged id from a template", {team_a, platform}, {server, "", object(pod, "p", in_replica_set)}, "p, a, takes from p"},
      {"a new child", {team_a, platform}, {server, object(job, "p", owned_by("batch/v1", "CronJob", "nightly")), ""}, "a"},
      {"a Service's Endpoints", {team_a}, {server, "", object("/Endpoints:shared/web")}, "a"},
      {"a cycle of owners", {team_a}, {server, "", object(pod, "", owned_by("v1", "Pod", "loop"))}, "unattributed"},
      {"a Secret as owner", {team_a}, {server, "", object(pod, "", owned_by("v1", "Secret", "web-1"))}, "unattributed"},
      {"argocd-manager acts too", {team_a}, {manager, "", object(pod, "", in_replica_set)}, "a"},
      {"and cannot stamp a child", {team_a, platform}, {manager, object(pod, "p", in_replica_set), object(pod, "", in_replica_set)}, "p, a, takes from a"},
      {"the controller follows no owners", {team_a}, {controller, "", object(pod, "", in_replica_set)}, "unattributed"},
  }, live_object);
  check_cases({{"a child, with no look-up", {team_a}, {server, "", object(pod, "", owned_by("apps/v1", "Deployment", "web"))}, "a"},
               {"a grandchild, with none", {team_a}, {server, "", object(pod, "", in_replica_set)}, "unattributed"}});
}
// clang-format on

TEST_CASE("under label tracking, a child's inherited label is no evidence") {
  const std::string by_label =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, "
      "data: {application.resourceTrackingMethod: label}}";
  const Write write{server, "", object(pod, "", in_replica_set + ", labels: {app.kubernetes.io/instance: p}")};
  check_cases({{"a Pod", {team_a, platform, by_label}, write, "a"}}, live_object);
}

TEST_CASE("a subresource belongs to its parent") {
  struct Row {
    std::string resource;
    std::string subresource;
    Write write;
    std::string expected;
  };
  const std::string scale = object("autoscaling/Scale:shared/web");
  const std::vector<Row> rows = {
      {"deployments", "status", {manager, object(web, "p"), object(web, "a")}, "a"},
      {"deployments", "scale", {server, scale, scale}, "a"},
      {"statefulsets", "scale", {server, scale, scale}, "unattributed"},
      {"pods", "eviction", {server, object("policy/Eviction:shared/web-1-a", "p"), ""}, "a"},
      {"pods", "exec", {server, object("/PodExecOptions:shared/web-1-a"), ""}, "a"},
  };
  const Snapshot snapshot = snapshot_with({team_a, platform});
  for (const Row& row : rows) {
    INFO(row.resource, "/", row.subresource);
    Request request = request_for(row.write);
    request.resource = row.resource;
    request.subresource = row.subresource;
    CHECK(summary(attribute(request, snapshot, live_object)) == row.expected);
  }
}

}  // namespace projectgate::attribution_action_test
