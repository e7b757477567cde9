#include "suggest/trial.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/parallel.h"
#include "base/text.h"
#include "policy/decide.h"

namespace projectgate::suggest {
namespace {

// Each ladder has a strict setting, and may have a milder one to fall back on.
struct Ladder {
  Setting strict;
  std::optional<Setting> mild = {};
};

constexpr std::array<Ladder, 6> ladders = {{
    {{"pod-security-restricted"}, Setting{"pod-security-baseline"}},
    {{"pinned-images", "requireDigest: true"}, Setting{"pinned-images"}},
    {{"resource-limits"}, Setting{"resource-limits", "requiredLimits: [memory]"}},
    {{"no-rbac-escalation"}},
    {{"app-of-apps"}},
    {{"protect-crds"}},
}};

// These two are tried only to see what they select. Their parameters are then taken from those objects.
constexpr Setting any_image = {"allowed-registries", "registries: []"};
constexpr Setting any_host = {"ingress-hosts", "domains: []"};

// One policy for each setting, named by its index.
Result<std::vector<Document>> trial_policies(const std::vector<TriedSetting>& attempts, const std::string& project) {
  std::string text;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    text += fmt::format(
        "---\n{{apiVersion: projectgate.dev/v1alpha1, kind: ProjectPolicy, metadata: {{name: \"{}\"}}, "
        "spec: {{projects: [{}], use: [{}], params: {{{}}}}}}}\n",
        i, json_quoted(project), attempts[i].setting.rule_set, attempts[i].setting.param);
  }
  return parse_documents(text, "the trial of rule sets");
}

void record(const UsedObject& object, const Verdict& verdict, const std::string& policy_name, TriedSetting& attempt) {
  const auto is_its = [&](const EntryTrace& each) {
    return each.policy != nullptr && each.policy->name == policy_name;
  };
  const auto trace = std::ranges::find_if(verdict.trace, is_its);
  if (trace == verdict.trace.end()) return;
  attempt.selected.push_back(&object);
  if (object.is_name_only) return;
  bool violates = false;
  for (const Finding& finding : verdict.findings) {
    if (finding.policy != owner_name(finding.project, trace->policy)) continue;
    attempt.broken_rules.insert(finding.rule + (finding.outcome == Outcome::error ? " (an error)" : ""));
    violates = true;
  }
  if (violates) attempt.violators.push_back(describe(object.request));
}

void climb(const TriedSetting& strict, const TriedSetting* mild, Trial& trial) {
  if (strict.selected.empty()) return;
  if (strict.violators.empty()) return trial.passed.push_back(strict.setting);
  if (mild == nullptr || !mild->violators.empty()) return trial.failed.push_back(mild != nullptr ? *mild : strict);
  trial.passed.push_back(mild->setting);
  if (mild->setting.rule_set != strict.setting.rule_set) trial.failed.push_back(strict);
}

}  // namespace

Result<Trial> try_rule_sets(const Sample& sample, const std::shared_ptr<RuleEngine>& engine) {
  std::vector<TriedSetting> attempts = {{any_image}, {any_host}};
  for (const Ladder& ladder : ladders) {
    attempts.push_back({ladder.strict});
    if (ladder.mild) attempts.push_back({*ladder.mild});
  }
  std::vector<Document> policies = TRY(trial_policies(attempts, sample.project));
  Trial trial;
  trial.snapshot = TRY(snapshot_under(std::move(policies), sample, engine));

  const Attribution attribution = attributed_to({.project = sample.project});
  std::vector<Verdict> verdicts(sample.objects.size());
  for_each_in_parallel(verdicts.size(), RuleEngine::default_workers / 2, [&](std::size_t i) {
    verdicts[i] = decide(sample.objects[i].request, attribution, trial.snapshot);
  });
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    for (std::size_t k = 0; k < verdicts.size(); ++k)
      record(sample.objects[k], verdicts[k], std::to_string(i), attempts[i]);
  }

  auto next = attempts.begin();
  trial.with_images = next++->selected;
  trial.with_hosts = next++->selected;
  for (const Ladder& ladder : ladders) {
    const TriedSetting& strict = *next++;
    climb(strict, ladder.mild ? &*next++ : nullptr, trial);
  }
  return trial;
}

}  // namespace projectgate::suggest
