#include <doctest/doctest.h>

#include "tests/policy/attribution_cases.h"

namespace projectgate::attribution_sync_test {

using namespace attribution_cases;

const std::string web = "apps/Deployment:shared/web";
const std::string private_web = "apps/Deployment:team-b/web";
const std::string role = "rbac.authorization.k8s.io/Role:shared/system:web";
const std::string crd = "apiextensions.k8s.io/CustomResourceDefinition:/widgets";
const std::string protected_crd = "apiextensions.k8s.io/CustomResourceDefinition:/protected";
const std::string space = "/Namespace:/shared";

Write creates(const std::string& key, const char* stamp = "") {
  return {controller, object(key, stamp), ""};
}
Write deletes(const std::string& key, const char* stamp = "") {
  return {controller, "", object(key, stamp)};
}
Write updates(const std::string& key, const char* stamp = "", const char* old_stamp = "") {
  return {controller, object(key, stamp), object(key, old_stamp)};
}
Write as(const char* user, Write write) {
  write.user = user;
  return write;
}
Write dry(Write write) {
  write.dry_run = true;
  return write;
}
Write diffs(Write write) {
  write.field_manager = "argocd-controller";
  return dry(write);
}
std::string argocd_cm(const std::string& data) {
  return "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd}, data: {" + data + "}}";
}

// clang-format off
TEST_CASE("a tracking id is evidence only for the very object and a known Application") {
  const App a{"a", "team-a", {}, compared_revision};
  const auto with_id = [](const std::string& id, const std::string& more = "") {
    return Write{controller, object(web, "", "annotations: {argocd.argoproj.io/tracking-id: '" + id + "'}, " + more), ""};
  };
  check_cases({
      {"true id", {a}, creates(web, "a"), "a"},
      {"colons in the name", {a}, creates(role, "a"), "a"},
      {"no id", {a}, creates(web), "unattributed"},
      {"unknown Application", {a}, creates(web, "gone"), "unattributed"},
      {"another name", {a}, with_id("a:apps/Deployment:shared/api"), "unattributed"},
      {"another namespace", {a}, with_id("a:apps/Deployment:team-a/web"), "unattributed"},
      {"another kind", {a}, with_id("a:apps/ReplicaSet:shared/web"), "unattributed"},
      {"generated hook", {a}, with_id("a:apps/Deployment:shared/", "generateName: w"), "a"},
      {"empty name, no hook", {a}, with_id("a:apps/Deployment:shared/"), "unattributed"},
      {"on a CRD", {a}, creates(crd, "a"), "unattributed"},
      {"on a Namespace", {a}, creates(space, "a"), "unattributed"},
      {"on a Namespace that is a delete hook", {App{"a", "team-a", {}, "", being_deleted}}, creates(space, "a"), "a"},
      {"other users pass", {a}, as("team-a:operator", creates(web, "gone")), "exempt: other-user"},
      {"own namespace", {}, creates("/Secret:projectgate/tls"), "exempt: own-namespace"},
      {"the own Namespace itself", {}, deletes("/Namespace:/projectgate"), "unattributed"},
      {"kube-system", {}, creates("/Secret:kube-system/tls"), "unattributed"},
  });
}

TEST_CASE("argocd-cm decides what a stamp is") {
  const App a{"a", "team-a", {}, compared_revision};
  const Write labelled{controller, object(web, "", "labels: {app.kubernetes.io/instance: a}"), ""};
  const auto installed_by = [](const std::string& id) {
    return Write{controller, object(web, "", "annotations: {argocd.argoproj.io/installation-id: " + id +
                                             ", argocd.argoproj.io/tracking-id: 'a:" + web + "'}"), ""};
  };
  const std::string by_label = argocd_cm("application.resourceTrackingMethod: label");
  check_cases({
      {"a chart's own label", {a}, labelled, "unattributed"},
      {"label tracking", {a, by_label}, labelled, "a"},
      {"an id under label tracking", {a, by_label}, creates(web, "a"), "unattributed"},
      {"annotation+label", {a, argocd_cm("application.resourceTrackingMethod: annotation+label")}, labelled, "unattributed"},
      {"this installation", {a, argocd_cm("installationID: one")}, installed_by("one"), "a"},
      {"another installation", {a, argocd_cm("installationID: one")}, installed_by("two"), "unattributed"},
      {"no installation id", {a, argocd_cm("installationID: one")}, creates(web, "a"), "unattributed"},
  });
}

TEST_CASE("an Application that cannot write to this cluster is no candidate") {
  const auto in = [](const char* home) { return App{"a", "team-a", {web}, compared_revision, std::string("namespace: ") + home}; };
  const auto to = [](const char* cluster) { return App{"a", "team-a", {web}, compared_revision, "namespace: argocd", std::string("destination: ") + cluster}; };
  check_cases({
      {"admitted namespace", {in("team-a")}, creates(web, "team-a_a"), "team-a/a"},
      {"admitted by an expression", {in("a-dev")}, creates(web, "a-dev_a"), "a-dev/a"},
      {"not admitted by it", {in("a-test")}, creates(web, "a-test_a"), "unattributed"},
      {"namespace not admitted", {in("team-b")}, creates(web, "team-b_a"), "unattributed"},
      {"by server", {to("{server: 'https://kubernetes.default.svc/'}")}, creates(web, "a"), "a"},
      {"another server", {to("{server: 'https://spoke'}")}, creates(web, "a"), "unattributed"},
      {"another name", {to("{name: spoke}")}, creates(web, "a"), "unattributed"},
  });
  const Snapshot spoke = snapshot_with({to("{name: spoke}")}, {.cluster = {"https://spoke", "spoke"}});
  const Attribution attribution = attribute(request_for(as(manager, creates(web, "a"))), spoke);
  REQUIRE(summary(attribution) == "a");
  CHECK(attribution.candidates[0].cluster.server == "https://spoke");
}

TEST_CASE("a CRD or a Namespace is attributed by lists, destinations and stale lists") {
  const auto destined = [](const char* options) {
    return App{"a", "team-a", {}, std::string("revision: r1, syncOptions: ") + options, "namespace: argocd", "destination: {namespace: shared}"};
  };
  const std::string by_hand = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {project: team-a}}";
  const App platform{"p", "platform", {crd, space}, compared_revision};
  check_cases({
      {"listed", {App{"a", "team-a", {crd}, compared_revision}}, creates(crd), "a"},
      {"listed, idle", {App{"a", "team-a", {crd}}}, creates(crd), "unattributed"},
      {"unlisted", {App{"a", "team-a", {}, compared_revision}}, creates(crd), "unattributed"},
      {"stale list", {App{"a", "team-a", {}, other_revision}}, creates(crd), "a"},
      {"stale, kind not admitted", {App{"b", "team-b", {}, other_revision}}, creates(crd), "unattributed"},
      {"forged id", {App{"a", "team-a", {}, other_revision}, App{"p", "platform"}}, creates(crd, "p"), "a"},
      {"written by hand", {by_hand}, updates(crd), "a"},
      {"written by hand, by id", {by_hand}, deletes(web, "a"), "a"},
      {"written by hand, beside the owner", {by_hand, App{"b", "team-b", {web}, compared_revision}}, deletes(web, "b"), "b"},
      {"CreateNamespace", {destined("[CreateNamespace=true]")}, creates(space), "a"},
      {"a destination alone is no veto", {destined("[]"), platform}, creates(space, "p"), "p"},
      {"a stale list is none on CreateNamespace", {destined("[CreateNamespace=true]"), App{"p", "platform", {}, other_revision}}, creates(space), "a"},
      {"a stale list with its own stamp", {App{"a", "team-a", {}, other_revision}, platform}, updates(space, "a", "p"), "p, a, takes from p"},
      {"a stale list may delete", {App{"a", "team-a", {}, other_revision}, platform}, deletes(space, "p"), "p, a, takes from p"},
  });
}

TEST_CASE("a takeover is seen whoever the stamp names") {
  const App idle{"b", "team-b", {web, role}};
  const App syncing{"b", "team-b", {web, role}, compared_revision};
  const App lister{"a", "team-a", {web}, compared_revision};
  const App stale{"a", "team-a", {}, other_revision};
  const App ignoring{"a", "team-a", {}, "revision: r2, syncOptions: [RespectIgnoreDifferences=true]", "namespace: argocd",
                     "ignoreDifferences: [{group: apps, kind: '*', jsonPointers: [/metadata]}]"};
  check_cases({
      {"new stamp", {idle, lister}, updates(web, "a", "b"), "a, takes from b"},
      {"kept stamp", {idle, lister}, updates(web, "b", "b"), "b, a, takes from b, provisional"},
      {"kept stamp, owner syncing", {syncing, lister}, updates(web, "b", "b"), "b, a, takes from b"},
      {"kept stamp, unlisted", {syncing, ignoring}, updates(web, "b", "b"), "b, a, takes from b"},
      {"kept stamp, status forged", {idle, App{"a", "team-a", {}, compared_revision}}, updates(web, "b", "b"), "b, a, takes from b, provisional"},
      {"RBAC reconciliation", {syncing, stale}, updates(role, "b", "b"), "b, a, takes from b"},
      {"unlisted deletion", {syncing, stale}, deletes(web, "b"), "b, a, takes from b"},
      {"own manifests", {syncing, App{"a", "team-a", {}, "revision: r1, manifests: ['{}']"}}, creates(web, "b"), "b, a"},
      {"a CRD", {App{"p", "platform", {crd}}, stale}, updates(crd), "a, takes from p"},
      {"a CRD that both may write", {App{"p", "platform", {crd}, compared_revision}, App{"a", "team-a", {crd}}}, updates(crd), "p, takes from a"},
      {"nobody seen syncing", {idle}, deletes(web, "b"), "b, provisional"},
      {"within a project", {App{"a2", "team-a", {web}}, lister}, updates(web, "a", "a2"), "a"},
      {"untracked", {lister}, updates(web, "a"), "a, adopts"},
      {"its Application is gone", {lister}, updates(web, "a", "gone"), "a, adopts"},
      {"a CRD is not adopted", {stale}, updates(crd), "a"},
  });
}

TEST_CASE("a tenant cannot veto writes that it could not have made") {
  const App owner{"b", "team-b", {web, private_web}, compared_revision};
  const App stale{"a", "team-a", {}, other_revision};
  App pruning = owner;
  pruning.resource_flags = "requiresPruning: true";
  const App ignoring_replicas{"a", "team-a", {}, "revision: r2, syncOptions: [RespectIgnoreDifferences=true]", "namespace: argocd",
                              "ignoreDifferences: [{group: apps, kind: '*', jsonPointers: [/spec/replicas]}]"};
  const App platform{"p", "platform", {protected_crd}, compared_revision};
  check_cases({
      {"outside its destinations", {owner, App{"a", "team-a", {private_web}, other_revision}}, updates(private_web, "b", "b"), "b"},
      {"idle", {owner, App{"a", "team-a", {web}}}, updates(web, "b", "b"), "b"},
      {"stuck in deletion", {owner, App{"a", "team-a", {web}, "", being_deleted}}, updates(web, "b", "b"), "b"},
      {"it would have left its stamp", {owner, stale}, updates(web, "b", "b"), "b"},
      {"it ignores only the spec", {owner, ignoring_replicas}, updates(web, "b", "b"), "b"},
      {"the owner prunes", {pruning, stale}, deletes(web, "b"), "b"},
      {"the owner removes a hook", {owner, stale}, {controller, "", object(web, "", "annotations: {helm.sh/hook: test, argocd.argoproj.io/tracking-id: 'b:" + web + "'}")}, "b"},
      {"the owner is being deleted", {App{"b", "team-b", {web}, "", being_deleted}, stale}, deletes(web, "b"), "b"},
      {"it bundles a CRD that its rules forbid", {platform, App{"a", "team-a", {protected_crd}}}, updates(protected_crd), "p"},
      {"it bundles a kind that it may not", {platform, App{"b", "team-b", {protected_crd}, compared_revision}}, updates(protected_crd), "p"},
  });
}

TEST_CASE("a dry run needs no operation") {
  const App a{"a", "team-a", {web, crd, protected_crd}};
  check_cases({
      {"listed CRD", {a}, dry(updates(crd)), "a"},
      {"forbidden CRD", {a}, dry(updates(protected_crd)), "a"},
      {"unlisted CRD", {App{"a", "team-a"}}, dry(updates(crd)), "unattributed"},
      {"anyone's dry run", {a, App{"p", "platform", {protected_crd}}}, dry(updates(protected_crd)), "a, p, takes from p"},
      {"that of a sync with Replace=true", {a, App{"p", "platform", {protected_crd}, compared_revision}}, dry(updates(protected_crd)), "p"},
      {"a diff before the first list", {App{"a", "team-a"}}, diffs(updates(crd)), "exempt: server-side-diff"},
      {"a diff of a forbidden CRD", {a}, diffs(updates(protected_crd)), "a"},
      {"a diff while another syncs", {a, App{"p", "platform", {crd}, other_revision}}, diffs(updates(crd)), "a"},
      {"the owner's diff", {a, App{"b", "team-b", {web}}}, diffs(updates(web, "b", "b")), "b"},
      {"the rival's diff", {a, App{"b", "team-b", {web}}}, diffs(updates(web, "a", "b")), "a, takes from b"},
      {"a CRD that a tenant bundles", {a, App{"p", "platform", {protected_crd}}}, diffs(updates(protected_crd)), "p"},
  });
}

TEST_CASE("an impersonated account narrows the candidates to its projects") {
  const App a{"a", "team-a", {web}, other_revision};
  const App b{"b", "team-b", {web}, compared_revision, "namespace: argocd", "destination: {namespace: shared}"};
  check_cases({
      {"the owner is not blocked", {a, b}, as("shared:deployer", updates(web, "b", "b")), "b"},
      {"the rival takes over", {a, b}, as("team-a:deployer", updates(web, "b", "b")), "a, takes from b"},
      {"a CRD", {a, App{"p", "platform", {}, other_revision}}, as("team-a:deployer", creates(crd)), "a"},
      {"another project's id", {b}, as("team-a:deployer", creates(web, "b")), "unattributed"},
      {"an account that no project names", {a, b}, as("other:deployer", creates(web, "a")), "unattributed"},
  });
}
// clang-format on

TEST_CASE("a deletecollection is attributed object by object") {
  Request request = request_for(deletes(web, "b"));
  request.name.clear();
  const Snapshot snapshot = snapshot_with({App{"b", "team-b", {web}, compared_revision}});
  CHECK(summary(attribute(request, snapshot)) == "b");
}

}  // namespace projectgate::attribution_sync_test
