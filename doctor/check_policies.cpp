#include <nlohmann/json.hpp>

#include <set>

#include "base/text.h"
#include "doctor/checks.h"
#include "kube/list.h"

namespace projectgate::doctor {
namespace {

constexpr std::size_t longest_project_list = 300;

// Only the webhook's own account can tell what it may list, so this goes by the status that it wrote.
void check_lookups(const JsonView& policy, Report& report) {
  for (const JsonView& condition : policy["status"]["conditions"].items()) {
    if (condition["type"].text() != "Ready" || condition["reason"].text() != "LookupFailed") continue;
    report.fault("policies",
                 fmt::format("ProjectPolicy/{} has rules that are errors: {}", policy["metadata"]["name"].text(),
                             condition["message"].text()),
                 "add the kind to the chart's value lookups, install its CRD, or correct the lookup");
  }
}

Result<void> check_stored(const kube::Client& client, const std::string& argocd_namespace, Report& report) {
  const auto listed =
      kube::list(client, {kube::resources::project_policies}, {}, [&](const JsonView& item) -> Result<void> {
        const JsonView metadata = item["metadata"];
        if (metadata["namespace"].text() == argocd_namespace) {
          check_lookups(item, report);
        } else {
          report.fault("policies",
                       fmt::format("ProjectPolicy {}/{} is outside Argo CD's namespace, so this gate does not read it",
                                   metadata["namespace"].text(), metadata["name"].text()),
                       "set its metadata.namespace to " + argocd_namespace);
        }
        return {};
      });
  if (listed || listed.error().status != 404) {
    TRY(listed);
  } else {
    report.fault("policies", "the cluster has no ProjectPolicy CRD", helm_setting("crds.install", true));
  }
  return {};
}

void check_coverage(const Snapshot& snapshot, Report& report) {
  std::set<const Policy*> used;
  std::vector<std::string> uncovered;
  for (const auto& [name, governed] : snapshot.projects->projects()) {
    used.insert(governed.policies.begin(), governed.policies.end());
    if (governed.policies.empty() && !has_inline_rules(governed.project)) uncovered.push_back(name);
  }
  for (const Policy& policy : snapshot.projects->policies()) {
    if (used.contains(&policy)) continue;
    report.warn("policies", fmt::format("ProjectPolicy/{} covers no AppProject", policy.name),
                "name one in its spec.projects");
  }
  if (!uncovered.empty() && !snapshot.options.require_policy) {
    report.warn("policies",
                "no rules cover these AppProjects: " + shortened(join(uncovered, ", "), longest_project_list),
                "name each tenant's project in a ProjectPolicy's spec.projects");
  }
}

}  // namespace

Result<void> check_policies(const kube::Client& client, const Snapshot& snapshot, Report& report) {
  const ProjectIndex& index = *snapshot.projects;
  for (const Problem& problem : index.problems()) {
    report.fault("policies", fmt::format("{}: {}", problem.where.file, problem.message),
                 "correct it; `projectgate lint` checks a file before you apply it");
  }
  if (index.problems().empty()) {
    report.ok("policies", fmt::format("every rule compiles (AppProjects: {}, ProjectPolicies: {})",
                                      index.projects().size(), index.policies().size()));
  }
  check_coverage(snapshot, report);
  return check_stored(client, snapshot.options.argocd_namespace, report);
}

}  // namespace projectgate::doctor
