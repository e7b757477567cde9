#include "diff/compare.h"

#include <nlohmann/json.hpp>

#include "base/compare/object_diff.h"
#include "diff/render/output.h"

namespace projectgate::diff {
namespace {

// Either may be null.
struct ManifestPair {
  const Document* before = nullptr;
  const Document* after = nullptr;
};

JudgedObject shown_verdict(const Comparison& comparison, const ObjectIdentity& identity, const ManifestPair& pair) {
  const auto found = comparison.verdicts.find(identity);
  JudgedObject judged = found == comparison.verdicts.end() ? JudgedObject() : found->second;
  const SecretMask& mask = comparison.mask;
  judged.group = mask.applied_to(identity.group);
  judged.kind = mask.applied_to(identity.kind);
  judged.namespace_name = mask.applied_to(identity.namespace_name);
  judged.name = mask.applied_to(identity.name);
  judged.title = mask.applied_to(describe(identity.key()));
  if (const Document* manifest = pair.after != nullptr ? pair.after : pair.before) {
    judged.where = {mask.applied_to(helm_template_of(*manifest))};
  }
  for (auto& finding : judged.findings) finding.message = mask.applied_to(finding.message);
  return judged;
}

void compare_object(const Comparison& comparison, const ObjectIdentity& identity, const ManifestPair& pair,
                    ApplicationReport& report) {
  JudgedObject judged = shown_verdict(comparison, identity, pair);
  Json before = pair.before != nullptr ? pair.before->value() : Json();
  Json after = pair.after != nullptr ? pair.after->value() : Json();
  // An ignored field may be the cause of a finding.
  if (before != after && !before.is_null() && !after.is_null() && judged.findings.empty()) {
    before = comparison.ignored.without_ignored(identity.key(), std::move(before));
    after = comparison.ignored.without_ignored(identity.key(), std::move(after));
  }
  if (before == after) {
    if (!judged.findings.empty()) report.unchanged.push_back(std::move(judged));
    return;
  }
  std::string diff = diff_objects(before, after, judged.title,
                                  [&](const Json& side) { return comparison.mask.applied_within(side, Json()); });
  report.changes.push_back(
      {std::move(judged), before.is_null() ? "add" : (after.is_null() ? "remove" : "modify"), std::move(diff)});
}

}  // namespace

void compare(const Comparison& comparison, ApplicationReport& report) {
  std::map<ObjectIdentity, ManifestPair> pairs;
  for (const auto& [identity, manifest] : comparison.live) pairs[identity].before = &manifest;
  for (const auto& [identity, manifest] : comparison.proposed) pairs[identity].after = &manifest;
  for (const auto& [identity, verdict] : comparison.verdicts) pairs.try_emplace(identity);
  for (const auto& [identity, pair] : pairs) compare_object(comparison, identity, pair, report);
}

}  // namespace projectgate::diff
