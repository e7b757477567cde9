// Any Application, manifests and live objects make a plan or an error, and a plan's verdict follows from its findings.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "policy/plan/explains.h"
#include "policy/plan/judge_plan.h"
#include "policy/plan/planned_writes.h"

namespace projectgate {
namespace {

// Without jq, which would need workers.
constexpr std::string_view plan_policies = R"(
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: team-a, namespace: argocd}
spec:
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
---
apiVersion: projectgate.dev/v1alpha1
kind: ProjectPolicy
metadata: {name: team-a, namespace: argocd}
spec:
  adoption: deny
  namespaceResourceBlacklist: [{group: "", kind: Secret}, {group: apps, kind: "*", operations: [DELETE]}]
)";

bool is_denied(const JudgedObject& object) {
  return std::ranges::count(object.findings, Mode::enforce, &Finding::mode) > 0;
}

void judge_input(const JsonView& input) {
  static const Snapshot snapshot =
      make_snapshot(parse_documents(plan_policies, "policies").value(), {}, std::make_shared<RuleEngine>(1)).value();
  const Application application = read_starting_application(input["application"]);
  if (!application.sync || !application.sync->operation) return;
  std::vector<std::string> manifests;
  for (const JsonView& manifest : input["manifests"].items()) manifests.push_back(manifest.to_text());
  LiveObjects live;
  for (const JsonView& object : input["live"].items()) live.add(key_of(object), object.to_text());
  const auto plan = make_plan(application.sync->operation, std::move(manifests), snapshot, {});
  if (!plan) return;

  const PlanVerdict verdict = judge_plan(*plan, live, application, snapshot, {});
  if (!verdict.is_complete || verdict.allowed == std::ranges::any_of(verdict.findings, is_denied)) std::abort();
  for (const PlannedObject& object : plan->objects) {
    for (const PlannedWrites& writes : possible_writes({*plan, live, application, snapshot}, object)) {
      for (const PlannedWrite& write : writes) explains(*plan, write.request, snapshot);
    }
  }
}

}  // namespace
}  // namespace projectgate

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  if (const auto input = JsonView::parse({reinterpret_cast<const char*>(data), size})) judge_input(*input);
  return 0;
}
