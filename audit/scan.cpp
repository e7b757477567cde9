#include "audit/scan.h"

#include <algorithm>

#include "kube/discovery.h"
#include "kube/list.h"
#include "policy/attribution/identity.h"
#include "policy/decide.h"
#include "policy/model/glob.h"

namespace projectgate::audit {
namespace {

// Events are many, and nobody syncs them; what cannot be created, such as a metric, cannot be synced at all.
bool can_be_managed(const kube::ServedResource& served) {
  const kube::Resource& resource = served.resource;
  const bool is_event = resource.kind == "Event" && (resource.group.empty() || resource.group == "events.k8s.io");
  return served.preferred && served.supports("list") && served.supports("create") && !is_event;
}

// One page is all that is in memory at once, and an object of these kinds is often near a megabyte.
int page_size_for(const kube::Resource& resource) {
  const std::string& kind = resource.kind;
  const bool bulky =
      kind == "Secret" || kind == "ConfigMap" || kind == "CustomResourceDefinition" || kind == "Application";
  return bulky ? 25 : 100;
}

Change change_between(const JudgedObject& before, const JudgedObject& after) {
  if (before.allowed != after.allowed) return after.allowed ? Change::newly_allowed : Change::newly_denied;
  const auto same = [](const Finding& a, const Finding& b) {
    return std::tie(a.policy, a.rule, a.outcome, a.mode) == std::tie(b.policy, b.rule, b.outcome, b.mode);
  };
  const bool unchanged = std::ranges::is_permutation(before.findings, after.findings, same);
  return unchanged ? Change::none : Change::findings;
}

class Scanner {
 public:
  Scanner(const kube::Client& client, const Snapshots& snapshots, const ScanOptions& options)
      : client_(client), snapshots_(snapshots), options_(options) {
    summary_.compares = snapshots.proposed.has_value();
  }

  Result<Summary> run() {
    kube::Discovery discovery = TRY(kube::discover(client_));
    for (const auto& api_version : discovery.unavailable) {
      if (any_glob_matches(options_.skipped_kinds, fmt::format("*.{}", group_of(api_version)))) continue;
      summary_.gaps.push_back({api_version, "the API server cannot say which kinds it serves"});
    }
    std::erase_if(discovery.resources, [&](const kube::ServedResource& served) {
      return !can_be_managed(served) || any_glob_matches(options_.skipped_kinds, served.resource.kind) ||
             any_glob_matches(options_.skipped_kinds, qualified_kind(served.resource.group, served.resource.kind));
    });
    progress_.kinds = discovery.resources.size();
    for (const auto& served : discovery.resources) {
      scan_kind(served.resource);
      ++progress_.kinds_done;
    }
    return std::move(summary_);
  }

 private:
  void scan_kind(const kube::Resource& resource) {
    progress_.kind = resource.kind;
    const auto listed =
        kube::list(client_, {resource}, {.page_size = page_size_for(resource)}, [&](const JsonView& item) {
          ++progress_.objects_read;
          if (options_.on_progress) options_.on_progress(progress_);
          scan_object(resource, item);
          return Result<void>{};
        });
    // A 404 means that the CRD has just been deleted, and its objects with it.
    if (listed || listed.error().status == 404) return;
    summary_.gaps.push_back(
        {qualified_kind(resource.group, resource.kind), listed.error().message, listed.error().status == 403});
  }

  void scan_object(const kube::Resource& resource, const JsonView& item) {
    const GateOptions& gate = snapshots_.current.options;
    const JsonView metadata = item["metadata"];
    const ObjectKey key{resource.group, resource.kind, metadata["namespace"].text(), metadata["name"].text()};
    if (!gate.own_namespace.empty() && key.namespace_name == gate.own_namespace) return;
    auto managers = managers_of(item, key, snapshots_.current);
    std::erase_if(managers, [&](const Candidate& manager) {
      return !options_.projects.empty() && !any_glob_matches(options_.projects, manager.project);
    });
    if (managers.empty()) return;

    const auto object = kube::typed_view(resource, item, limits::nesting);
    if (!object) {
      summary_.gaps.push_back({describe(key), object.error().message});
      return;
    }
    const Request request = make_request(Operation::update, *object, *object,
                                         complete_actor(options_.actor, Role::controller, gate.argocd_namespace));
    for (const auto& manager : managers) {
      const Judgement judgement = judgement_of(request, attributed_to(manager));
      summary_.count(judgement);
      if (options_.on_judgement) options_.on_judgement(judgement);
    }
  }

  Judgement judgement_of(const Request& request, const Attribution& attribution) const {
    const JudgedObject current = judge(request, attribution, &snapshots_.current);
    if (!snapshots_.proposed) return {current};
    const JudgedObject proposed = judge(request, attribution, &*snapshots_.proposed);
    return {proposed, change_between(current, proposed)};
  }

  const kube::Client& client_;
  const Snapshots& snapshots_;
  const ScanOptions& options_;
  Summary summary_;
  Progress progress_{};
};

}  // namespace

Result<Summary> scan(const kube::Client& client, const Snapshots& snapshots, const ScanOptions& options) {
  return Scanner(client, snapshots, options).run();
}

}  // namespace projectgate::audit
