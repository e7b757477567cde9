#include "suggest/suggest.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "lint/lint.h"
#include "policy/decide.h"
#include "suggest/policy_text.h"

namespace projectgate::suggest {
namespace {

Result<void> check_verdicts(const Sample& sample, const Snapshot& snapshot, std::vector<Error>& warnings) {
  const Attribution attribution = attributed_to({.project = sample.project});
  std::vector<std::vector<Finding>> findings(sample.objects.size());
  for_each_in_parallel(findings.size(), RuleEngine::default_workers / 2, [&](std::size_t i) {
    if (!sample.objects[i].is_name_only)
      findings[i] = decide(sample.objects[i].request, attribution, snapshot).findings;
  });

  const std::string app_project = owner_name(sample.project, nullptr);
  std::vector<std::string> denied;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const UsedObject& object = sample.objects[i];
    for (const Finding& finding : findings[i]) {
      if (finding.policy == app_project) continue;
      return fail_at(object.where, "found no policy that {} passes: {}", describe(object.request), describe(finding));
    }
    // An error may only mean that an inline rule reads the cluster, which is not at hand.
    if (std::ranges::count(findings[i], Outcome::fail, &Finding::outcome) > 0)
      denied.push_back(describe(object.request));
  }
  if (!denied.empty()) {
    warnings.push_back({fmt::format("the AppProject has findings on {}, and a policy cannot lift those; see `{}`",
                                    some_of(denied), sample.origin == Origin::cluster ? "audit" : "check")});
  }
  return {};
}

Result<void> check_lints(const Sample& sample, const Snapshot& snapshot, std::vector<Error>& warnings) {
  const lint::Surroundings surroundings{.argocd_namespace = sample.argocd_namespace};
  bool has_unknown_kind = false;
  for (const lint::Diagnostic& problem : lint::lint_policy(*snapshot.projects->policies().begin(), surroundings)) {
    // A misspelt kind has no known scope, so it is in both whitelists.
    if (has_unknown_kind && problem.code == "wrong-scope") continue;
    if (problem.code == "unknown-kind") {
      has_unknown_kind = true;
      warnings.push_back({"lint will need --cluster or --schema, unless a manifest is wrong: " + problem.message});
    } else if (problem.severity == lint::Severity::warning) {
      warnings.push_back({"lint warns of the policy: " + problem.message});
    } else {
      return fail("the objects give a policy that lint refuses: {}; repair the object that it quotes", problem.message);
    }
  }
  return {};
}

// A tight policy must not pass for a tight project: some writes never reach the gate.
void warn_of_bypasses(const Sample& sample, const Snapshot& snapshot, std::vector<Error>& warnings) {
  const GovernedProject& governed = *snapshot.projects->find(sample.project);
  if (governed.project.where.file.empty()) return;  // a stand-in
  const lint::Surroundings surroundings{.argocd_namespace = sample.argocd_namespace, .policies = governed.policies};
  for (const lint::Diagnostic& problem : lint::lint_project(governed.project, surroundings)) {
    if (problem.code == "gate-bypass") warnings.push_back({problem.message, problem.where});
  }
}

}  // namespace

Result<void> expect_project_name(const std::string& name) {
  const auto is_allowed = [](char letter) { return is_alphanumeric(letter) || letter == '-' || letter == '.'; };
  if (!name.empty() && name == lower_case(name) && std::ranges::all_of(name, is_allowed)) return {};
  return fail("{} is no AppProject's name; name one project, in lower-case letters, digits, - and .",
              json_quoted(name));
}

Result<Suggestion> suggest_policy(const Sample& sample, const std::shared_ptr<RuleEngine>& engine) {
  TRY(expect_project_name(sample.project));
  const Trial trial = TRY(try_rule_sets(sample, engine));
  const Usage usage = TRY(usage_of(sample, trial, *engine));
  Suggestion suggestion{policy_text(sample, trial, usage)};
  for (const std::string& blind_spot : sample.blind_spots) suggestion.warnings.push_back({blind_spot});

  auto printed = TRY(parse_documents(suggestion.policy, "the suggested policy", {.field_lines = true}));
  const Snapshot snapshot = TRY(snapshot_under(std::move(printed), sample, engine));
  TRY(check_verdicts(sample, snapshot, suggestion.warnings));
  TRY(check_lints(sample, snapshot, suggestion.warnings));
  warn_of_bypasses(sample, snapshot, suggestion.warnings);
  return suggestion;
}

}  // namespace projectgate::suggest
