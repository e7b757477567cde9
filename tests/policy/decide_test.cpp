// What `check` cannot show: a broken policy that got into a cluster, and workers that are killed.
#include "policy/decide.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>

#include "policy/offline/manifest.h"

namespace projectgate::decide_test {

Snapshot snapshot_of(const std::string& policy_spec) {
  const std::string text = R"(
- {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: shop}, spec: &open {destinations: [{server: "*", namespace: "*"}]}}
- {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: depot}, spec: *open}
- {apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy, metadata: {name: shop}, spec: )" +
                           policy_spec + "}";
  return make_snapshot(parse_documents(text, "policies").value(), {}, std::make_shared<RuleEngine>()).value();
}

Verdict verdict_for(const std::string& project, const Snapshot& snapshot) {
  const Document pod = parse_documents("{apiVersion: v1, kind: Pod, metadata: {name: a}}", "pod").value().at(0);
  const Request request = RequestBuilder{.default_namespace = "shop"}.build(Operation::create, pod.value()).value();
  return decide(request, attributed_to({.project = project}), snapshot);
}

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    if (std::isdigit(process.path().filename().string()[0]) == 0) continue;
    std::ifstream stat(process.path() / "stat");
    pid_t pid = 0;
    pid_t parent = 0;
    std::string name;
    std::string state;
    if (stat >> pid >> name >> state >> parent && parent == getpid()) children.insert(pid);
  }
  return children;
}

TEST_CASE("a broken policy fails its own projects only") {
  const Snapshot snapshot = snapshot_of("{require: [{group: apps, kind: '*', validation: [{jq: '1 +'}]}]}");
  const Verdict verdict = verdict_for("shop", snapshot);
  CHECK_FALSE(verdict.allowed);
  CHECK(verdict.findings.at(0).rule == "invalid-rule");
  CHECK(verdict_for("depot", snapshot).allowed);
  CHECK(verdict_for("gone", snapshot).findings.at(0).rule == "project");
}

TEST_CASE("a broken policy in warn mode denies only if it has an enforced entry") {
  const std::string start = "{mode: warn, typo: 1, namespaceResourceBlacklist: [{group: '', kind: Pod";
  CHECK(verdict_for("shop", snapshot_of(start + "}]}")).allowed);
  CHECK_FALSE(verdict_for("shop", snapshot_of(start + ", mode: enforce}]}")).allowed);
}

TEST_CASE("rules still run, and still compile, after the template and every worker were killed") {
  const std::set<pid_t> earlier = own_children();
  const Snapshot snapshot = snapshot_of(
      "{require: [{group: '', kind: Pod, validation: [{jq: '.kind == \"Pod\"'}, {name: b, jq: 'false'}]}]}");
  const auto kill_workers = [&] {
    int killed = 0;
    for (const pid_t child : own_children()) {
      if (!earlier.contains(child) && kill(child, SIGKILL) == 0) ++killed;
    }
    return killed;
  };
  for (int round = 0; round < 3; ++round) {
    const Verdict verdict = verdict_for("shop", snapshot);
    REQUIRE(verdict.findings.size() == 1);
    CHECK(verdict.findings[0].rule == "b");
    CHECK(verdict.findings[0].outcome == Outcome::fail);
    REQUIRE(kill_workers() >= 2);
  }
  const std::vector<RuleSource> added = {{"1 < 2"}};
  CHECK(compile_error(snapshot.projects->engine().compile(added).at(0)).empty());
  CHECK(verdict_for("shop", snapshot).findings.size() == 1);
}

}  // namespace projectgate::decide_test
