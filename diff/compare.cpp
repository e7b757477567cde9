#include "diff/compare.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <tuple>

#include "base/compare/object_diff.h"
#include "policy/offline/unapplied.h"
#include "policy/plan/hook.h"

namespace projectgate::diff {
namespace {

Result<JudgedObject> judge_write(const Comparison& comparison, const Surroundings& surroundings, const Json& before,
                                 const Json& after) {
  if (before.is_null() && after.is_null()) return JudgedObject();
  const Operation operation =
      before.is_null() ? Operation::create : (after.is_null() ? Operation::remove : Operation::update);
  const Request request = TRY(comparison.requests.build(operation, after.is_null() ? before : after, &before));
  // Argo CD creates a hook anew, so no violation of its is an existing one.
  return surroundings.judge_write(request, !comparison.moved && !read_hook(request.object).is_hook);
}

// A manifest that Argo CD never applies stands for no object.
Result<JudgedObject> judge_change(const Comparison& comparison, const Surroundings* surroundings, const Json& before,
                                  const Json& after) {
  if (surroundings == nullptr) return JudgedObject();
  const Json absent;
  const JsonView current = TRY(JsonView::from(before));
  // An object from before its `Skip` is still live, and is pruned once its manifest goes.
  const bool was_applied = why_never_applied(current).empty() || (after.is_null() && read_hook(current).is_skipped);
  const JsonView proposed = TRY(JsonView::from(after));
  if (why_never_applied(proposed).empty())
    return judge_write(comparison, *surroundings, was_applied ? before : absent, after);
  // `Skip` leaves a live object alone. One that becomes a test is no longer among the manifests, and is pruned.
  return judge_write(comparison, *surroundings, was_applied && !read_hook(proposed).is_skipped ? before : absent,
                     absent);
}

// Reports what the rest of the change makes of an object that stays the same.
Result<void> judge_unchanged(const Comparison& comparison, const ObjectIdentity& identity, const Json& object,
                             ApplicationReport& report) {
  if (!comparison.moved && comparison.before == nullptr) return {};
  std::vector<Finding> findings = TRY(judge_change(comparison, comparison.after, object, object)).findings;
  if (!comparison.moved && !findings.empty()) {
    const JudgedObject before = TRY(judge_change(comparison, comparison.before, object, object));
    const auto cause = [](const Finding& each) { return std::tie(each.policy, each.rule, each.mode); };
    std::erase_if(findings, [&](const Finding& each) {
      // A rule that could not be judged has not shown that the change is harmless.
      return each.outcome == Outcome::fail &&
             std::ranges::any_of(before.findings, [&](const Finding& known) { return cause(known) == cause(each); });
    });
  }
  for (const Finding& finding : findings) {
    report.allows_unchanged = report.allows_unchanged && finding.mode != Mode::enforce;
    report.warnings.push_back(fmt::format("{} is unchanged, but: {}", describe(identity.key()), describe(finding)));
  }
  return {};
}

Result<void> compare_object(const Comparison& comparison, const ObjectIdentity& identity, const Json& before,
                            const Json& after, ApplicationReport& report) {
  if (before == after) return judge_unchanged(comparison, identity, after, report);
  JudgedObject judged = TRY(judge_change(comparison, comparison.after, before, after));

  const SecretMask& mask = comparison.mask;
  judged.group = mask.applied_to(identity.group);
  judged.kind = mask.applied_to(identity.kind);
  judged.namespace_name = mask.applied_to(identity.namespace_name);
  judged.name = mask.applied_to(identity.name);
  judged.title = mask.applied_to(describe(identity.key()));
  for (auto& finding : judged.findings) finding.message = mask.applied_to(finding.message);
  std::string diff =
      diff_objects(before, after, judged.title, [&](const Json& side) { return mask.applied_within(side, Json()); });
  report.changes.push_back(
      {std::move(judged), before.is_null() ? "add" : (after.is_null() ? "remove" : "modify"), std::move(diff)});
  return {};
}

}  // namespace

Result<void> compare(Comparison comparison, ApplicationReport& report) {
  const Json absent;
  std::map<ObjectIdentity, std::pair<const Json*, const Json*>> pairs;
  for (const auto& [identity, manifest] : comparison.live) pairs[identity] = {&manifest.value(), &absent};
  for (const auto& [identity, manifest] : comparison.proposed) {
    pairs.try_emplace(identity, &absent, &absent).first->second.second = &manifest.value();
  }
  for (const auto& [identity, pair] : pairs) {
    comparison.requests.default_namespace = identity.namespace_name;
    TRY(compare_object(comparison, identity, *pair.first, *pair.second, report));
  }
  return {};
}

}  // namespace projectgate::diff
