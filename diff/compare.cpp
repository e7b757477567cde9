#include "diff/compare.h"

#include <nlohmann/json.hpp>

#include "base/compare/object_diff.h"
#include "policy/decide.h"
#include "policy/offline/manifest.h"

namespace projectgate::diff {
namespace {

std::string identity_title(const ObjectIdentity& identity) {
  const auto& [namespace_name, kind, group, name, count] = identity;
  return fmt::format("{} {}{}{}", kind, namespace_name, namespace_name.empty() ? "" : "/", name);
}

Result<Verdict> judge(const Comparison& comparison, const ObjectIdentity& identity, const Json& before,
                      const Json& after) {
  if (comparison.snapshot == nullptr) return Verdict();
  const Operation operation =
      before.is_null() ? Operation::create : (after.is_null() ? Operation::remove : Operation::update);
  Request request = TRY(request_for_manifest(operation, after.is_null() ? before : after,
                                             operation == Operation::update ? &before : nullptr, comparison.scopes,
                                             std::get<0>(identity)));
  const Application& app = comparison.application;
  const std::string& argocd_namespace = comparison.snapshot->options.argocd_namespace;
  request.user = fmt::format("system:serviceaccount:{}:argocd-application-controller", argocd_namespace);
  const std::string name = app.namespace_name == argocd_namespace ? app.name : app.namespace_name + "/" + app.name;
  return decide(request, attributed_to({app.project, name, app.cluster}), *comparison.snapshot);
}

Result<void> compare_object(const Comparison& comparison, const ObjectIdentity& identity, const Json& before,
                            const Json& after, ApplicationReport& report) {
  const bool unchanged = before == after;
  if (unchanged && !comparison.moved) return {};
  Verdict verdict = TRY(judge(comparison, identity, before, after));
  report.allowed = report.allowed && verdict.allowed;
  if (unchanged) {
    for (const auto& finding : verdict.findings) {
      report.warnings.push_back(fmt::format("{} is unchanged, but: {}", identity_title(identity), describe(finding)));
    }
    return {};
  }
  const auto& [namespace_name, kind, group, name, count] = identity;
  const ValueMask& mask = comparison.mask;
  for (auto& finding : verdict.findings) finding.message = mask.applied_to(finding.message);
  std::string diff = diff_objects(before, after, mask.applied_to(identity_title(identity)),
                                  [&](const Json& side) { return mask.applied_within(side); });
  report.changes.push_back({before.is_null() ? "add" : (after.is_null() ? "remove" : "modify"), mask.applied_to(group),
                            mask.applied_to(kind), mask.applied_to(namespace_name), mask.applied_to(name),
                            std::move(diff), verdict.allowed, std::move(verdict.findings)});
  return {};
}

}  // namespace

Result<ObjectsByIdentity> identify(const std::vector<Document>& manifests, const Scopes& scopes,
                                   const std::string& default_namespace, std::vector<std::string>& warnings) {
  ObjectsByIdentity objects;
  std::map<ObjectIdentity, int> generated;
  for (const auto& manifest : manifests) {
    const Json& object = manifest.value();
    const std::string group(group_of(text_at(object, {"apiVersion"})));
    const std::string kind = text_at(object, {"kind"});
    std::string namespace_name = text_at(object, {"metadata", "namespace"});
    if (namespace_name.empty()) namespace_name = default_namespace;
    if (!scopes.is_namespaced(group, kind).value_or(true)) namespace_name.clear();

    ObjectIdentity identity = {namespace_name, kind, group, text_at(object, {"metadata", "name"}), 0};
    if (std::string& name = std::get<3>(identity); name.empty()) {
      name = text_at(object, {"metadata", "generateName"});
      if (name.empty()) return fail_at(manifest.where, "a {} has no string as metadata.name", kind);
      const int count = ++generated[identity];
      std::get<4>(identity) = count;
    }
    if (!objects.insert_or_assign(identity, manifest).second) {
      warnings.push_back(identity_title(identity) + " is rendered more than once; the last one counts");
    }
  }
  return objects;
}

Result<void> compare(const Comparison& comparison, ApplicationReport& report) {
  const Json absent;
  std::map<ObjectIdentity, std::pair<const Json*, const Json*>> pairs;
  for (const auto& [identity, manifest] : comparison.live) pairs[identity] = {&manifest.value(), &absent};
  for (const auto& [identity, manifest] : comparison.proposed) {
    pairs.try_emplace(identity, &absent, &absent).first->second.second = &manifest.value();
  }
  for (const auto& [identity, pair] : pairs)
    TRY(compare_object(comparison, identity, *pair.first, *pair.second, report));
  return {};
}

}  // namespace projectgate::diff
