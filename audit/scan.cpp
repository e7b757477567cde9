#include "audit/scan.h"

#include <algorithm>

#include "base/ranges.h"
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
    return std::tie(a.policy, a.rule, a.outcome, a.mode, a.is_existing) ==
           std::tie(b.policy, b.rule, b.outcome, b.mode, b.is_existing);
  };
  const bool unchanged = std::ranges::is_permutation(before.findings, after.findings, same);
  return unchanged ? Change::none : Change::findings;
}

// Gives one object's verdict under any snapshot.
using JudgeBy = std::function<JudgedObject(const Snapshot&)>;

// A mode does not change what a rule finds, so whatever these policies find now is what they will deny.
std::optional<Forecast> forecast_for(const JudgedObject& proposed, const Proposal& proposal, const JudgeBy& judge_by) {
  const auto is_pending = [&](const Finding& each) {
    return each.mode != Mode::enforce && proposal.unenforced.contains(each.policy);
  };
  const auto keeps_working = [&](const JudgedObject& object) {
    return object.allowed && std::ranges::all_of(object.findings, [&](const Finding& each) {
             return each.is_existing || !is_pending(each);
           });
  };
  if (!proposal.lenient || std::ranges::none_of(proposed.findings, is_pending)) return std::nullopt;
  if (keeps_working(proposed)) return Forecast::existing;
  return keeps_working(judge_by(*proposal.lenient)) ? Forecast::excusable : Forecast::denied;
}

// For an object whose only write is its creation. Only an update can show that its findings are existing violations.
JudgedObject judge_as_created(const Request& update, const Attribution& attribution, const Snapshot& snapshot) {
  JudgedObject created = judge(write_of_old_object(update, Operation::create), attribution, &snapshot);
  if (created.findings.empty()) return created;
  JudgedObject updated = judge(update, attribution, &snapshot);
  const auto same_rule = [](const Finding& a, const Finding& b) { return a.policy == b.policy && a.rule == b.rule; };
  return std::ranges::equal(created.findings, updated.findings, same_rule) ? updated : created;
}

bool has_application_rules(const Application& application, const Snapshot& snapshot) {
  const GovernedProject* governed = snapshot.projects->find(application.project);
  const auto has_rules = [](const Policy* policy) { return policy->lists[ListKind::applications].has_value(); };
  return governed != nullptr && std::ranges::any_of(governed->policies, has_rules) &&
         is_in_source_namespace(application, snapshot);
}

class Scanner {
 public:
  Scanner(const kube::Client& client, const Snapshots& snapshots, const ScanOptions& options)
      : client_(client), snapshots_(snapshots), options_(options) {
    summary_.blind_spots = blind_spots(snapshots.current.options.is_spoke);
    if (!snapshots.proposed) return;
    summary_.compares = true;
    summary_.policies_without_project = snapshots.proposed->policies_without_project;
    if (snapshots.proposed->lenient) summary_.forecasts.emplace();
  }

  Result<Summary> run() {
    kube::Discovery discovery = TRY(kube::discover(client_));
    for (const auto& api_version : discovery.unavailable) {
      const std::string kinds = qualified_kind(std::string(group_of(api_version)), "*");
      if (any_glob_matches(options_.skipped_kinds, kinds)) continue;
      summary_.gaps.push_back({api_version, "the API server cannot say which kinds it serves", kinds});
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
    for (const auto& inventory : snapshots_.inventories) append(summary_.gaps, inventory->gaps());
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
    const std::string kind = qualified_kind(resource.group, resource.kind);
    summary_.gaps.push_back({kind, listed.error().message, kind, listed.error().status == 403});
  }

  void scan_object(const kube::Resource& resource, const JsonView& item) {
    const Snapshot& current = snapshots_.current;
    const GateOptions& gate = current.options;
    const JsonView metadata = item["metadata"];
    const ObjectKey key{resource.group, resource.kind, metadata["namespace"].text(), metadata["name"].text()};
    const bool is_exempt = !gate.own_namespace.empty() && key.namespace_name == gate.own_namespace;
    const auto managers = is_exempt ? std::vector<Candidate>() : managers_of(item, key, current);
    const auto is_wanted = [&](const Candidate& each) { return options_.includes(each.project); };
    const bool is_created = key.is_namespace() && snapshots_.created_namespaces.has(key.name);
    const bool is_ruled = key.is("argoproj.io", "Application") && meets_application_rules(read_application(item));
    if (std::ranges::none_of(managers, is_wanted) && !is_created && !is_ruled) return;

    const auto object = kube::typed_view(resource, item, limits::nesting);
    if (!object) {
      summary_.gaps.push_back({describe(key), object.error().message, qualified_kind(resource.group, resource.kind)});
      return;
    }
    const Request request = make_request(Operation::update, *object, *object,
                                         complete_actor(options_.actor, Role::controller, gate.argocd_namespace));
    const auto report_update = [&](const Attribution& attribution) {
      report([&](const Snapshot& snapshot) { return judge(request, attribution, &snapshot); });
    };
    // An update that changes nothing meets no `applications` rule, so a child of an app of apps meets them only once.
    for (const auto& manager : managers) {
      if (is_wanted(manager)) report_update(attributed_to(manager));
    }
    if (is_ruled) report_update({.kind = Attribution::Kind::application});
    if (!is_created) return;
    for (const auto& writer : snapshots_.created_namespaces.writers_of(request, managers, current)) {
      if (!is_wanted(writer.attribution.candidates.front())) continue;
      if (writer.updates) {
        report_update(writer.attribution);
      } else {
        report([&](const Snapshot& snapshot) { return judge_as_created(request, writer.attribution, snapshot); });
      }
    }
  }

  bool meets_application_rules(const Application& application) const {
    if (snapshots_.current.options.is_spoke || !options_.includes(application.project)) return false;
    return has_application_rules(application, snapshots_.current) ||
           (snapshots_.proposed && has_application_rules(application, snapshots_.proposed->snapshot));
  }

  void report(const JudgeBy& judge_by) {
    Judgement judgement{judge_by(snapshots_.current)};
    if (const auto& proposal = snapshots_.proposed) {
      const JudgedObject proposed = judge_by(proposal->snapshot);
      judgement = {proposed, change_between(judgement, proposed), forecast_for(proposed, *proposal, judge_by)};
    }
    summary_.count(judgement);
    if (options_.on_judgement) options_.on_judgement(judgement);
  }

  const kube::Client& client_;
  const Snapshots& snapshots_;
  const ScanOptions& options_;
  Summary summary_;
  Progress progress_{};
};

}  // namespace

bool ScanOptions::includes(const std::string& project) const {
  return projects.empty() || any_glob_matches(projects, project);
}

Result<Summary> scan(const kube::Client& client, const Snapshots& snapshots, const ScanOptions& options) {
  return Scanner(client, snapshots, options).run();
}

}  // namespace projectgate::audit
