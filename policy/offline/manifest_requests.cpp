#include "policy/offline/manifest_requests.h"

#include <map>
#include <set>

#include "base/parallel.h"
#include "policy/model/kinds.h"
#include "policy/model/refuse_problems.h"
#include "policy/offline/file_inventory.h"
#include "policy/offline/listed_scopes.h"
#include "policy/offline/outline.h"

namespace projectgate {
namespace {

std::string identity_of(const Request& request) {
  return request.group + ' ' + describe(request);
}

// An outline is built whole only if the verdict on another manifest may read it: by a lookup, or as a Scale's workload.
Result<std::vector<Request>> build_each(const RequestBuilder& builder, Operation operation,
                                        std::span<const Document> manifests, const ProjectIndex& projects) {
  const bool has_scale = std::ranges::any_of(
      manifests, [](const Document& each) { return is_of_kind(each.value(), "autoscaling", "Scale"); });
  std::set<std::pair<std::string, std::string>> looked_up;
  for (const SharedSource& source : projects.cluster_sources()) looked_up.emplace(source->of.group, source->of.kind);
  RequestBuilder of_outlines = builder;
  of_outlines.applies_defaults = false;
  const auto build = [&](const Document& manifest) {
    const Json& object = manifest.value();
    const bool is_read =
        has_scale || looked_up.contains({std::string(group_of(api_version_in(object))), kind_in(object)});
    return manifest.whole && !is_read ? of_outlines.build(operation, object)
                                      : build_whole(builder, operation, manifest);
  };
  std::vector<Request> requests(manifests.size());
  std::vector<Result<void>> outcomes(manifests.size());
  for_each_in_parallel(manifests.size(), 8, [&](std::size_t i) {
    outcomes[i] = build(manifests[i]).map([&](Request&& built) { requests[i] = std::move(built); });
  });
  for (std::size_t i = 0; i < manifests.size(); ++i) TRY(located_at(manifests[i].where, outcomes[i]));
  return requests;
}

// Where a verdict with --inventory may still differ from the cluster's. Each is said once.
void note_inventory_gaps(const ManifestWrites& writes, std::span<const JsonView> inventory, std::string_view project,
                         const Snapshot& snapshot, ManifestRequests& made) {
  bool wants_namespaces =
      any_rule_of(project, snapshot, [](const Rule& rule) { return reads(rule, RuleVariable::namespace_object); });
  bool wants_old = !writes.old_objects && any_rule_of(project, snapshot, [](const Rule& rule) {
    return reads(rule, RuleVariable::lookups) && reads(rule, RuleVariable::old_object);
  });
  std::set<std::string> live;
  std::set<std::string_view> namespaces = {""};
  for (const JsonView& object : inventory) {
    const ObjectKey key = key_of(object);
    if (wants_old) live.insert(describe(key));
    if (key.is_namespace()) namespaces.insert(key.name);
  }
  for (const Request& request : made.requests) {
    if (request.key().is_namespace()) namespaces.insert(request.name);
  }
  for (std::size_t i = 0; i < made.requests.size(); ++i) {
    const Request& request = made.requests[i];
    const auto note = [&](std::string text) {
      made.assumptions.push_back({std::move(text), writes.manifests[i].where});
    };
    if (wants_namespaces && !namespaces.contains(request.namespace_name)) {
      note(fmt::format("--inventory lacks the Namespace {}, so $namespaceObject is null", request.namespace_name));
      wants_namespaces = false;
    }
    if (wants_old && live.contains(describe(request))) {
      note(fmt::format("{} is in --inventory but is judged as new; give that file to --old too", describe(request)));
      wants_old = false;
    }
  }
}

}  // namespace

Result<ManifestRequests> requests_for(const ManifestWrites& writes, const Target& target, const Candidate& candidate,
                                      Snapshot& snapshot) {
  RequestBuilder builder = request_builder(target, candidate, Role::controller, snapshot);
  for (const Document& manifest : writes.manifests) builder.learn(manifest.value());
  for (const Document& object : writes.inventory) builder.learn(object.value());
  ManifestRequests made;
  for (const Document& manifest : writes.manifests) {
    const auto assumed = assume_scope(manifest.value(), candidate.project, snapshot, builder.scopes);
    if (!assumed) return fail_at(manifest.where, "{}", assumed.error().message);
    if (const std::optional<std::string>& note = *assumed) made.assumptions.push_back({*note, manifest.where});
  }
  std::vector<JsonView> inventory = TRY(read_inventory(writes.inventory, builder));
  TRY(refuse_problems(unknown_lookups(snapshot, candidate.project, builder.scopes)));
  const bool namespace_is_assumed = given_namespace(target, snapshot).empty();

  std::map<std::string, JsonView> old_objects;
  if (writes.old_objects) {
    const std::vector<Request> olds =
        TRY(build_each(builder, Operation::create, *writes.old_objects, *snapshot.projects));
    for (const Request& old : olds) old_objects[identity_of(old)] = old.object;
  }

  made.requests = TRY(build_each(builder, writes.operation, writes.manifests, *snapshot.projects));
  std::set<std::string> said;
  for (std::size_t i = 0; i < made.requests.size(); ++i) {
    Request& request = made.requests[i];
    const Document& manifest = writes.manifests[i];
    const auto assume = [&](const std::string& assumption) {
      if (said.insert(assumption).second) made.assumptions.push_back({assumption, manifest.where});
    };

    if (const auto old = old_objects.find(identity_of(request)); old != old_objects.end()) {
      request.operation = Operation::update;
      request.old_object = old->second;
    } else if (writes.old_objects) {
      assume(fmt::format("{} is not in --old, so it is judged as {}", describe(request),
                         writes.operation == Operation::create ? "new" : "unchanged"));
    }
    if (namespace_is_assumed && !request.namespace_name.empty() && namespace_in(manifest.value()).empty()) {
      assume(fmt::format("objects that name no namespace are assumed to go to {}; pass -n for another",
                         builder.default_namespace));
    }
  }
  if (!target.inventory_paths.empty()) note_inventory_gaps(writes, inventory, candidate.project, snapshot, made);
  made.overlay = use_inventory(std::move(inventory), made.requests, snapshot);
  made.builder = std::move(builder);
  return made;
}

}  // namespace projectgate
