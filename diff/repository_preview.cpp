#include "diff/repository_preview.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "diff/application_fields.h"
#include "diff/fetch/git_remote.h"
#include "diff/fleet/walk.h"
#include "policy/model/kinds.h"

namespace projectgate::diff {
namespace {

// All that is live, and a context whose snapshot knows which Application manages what.
struct Fleet {
  Context context;
  std::map<std::string, SharedJson> live = {};
  std::vector<std::string> warnings = {};
};

Result<Fleet> list_fleet(const Context& context) {
  LiveFleet listed = TRY(context.list_live());
  Fleet fleet = {.context = context, .warnings = std::move(listed.warnings)};
  if (context.snapshot && listed.index) {
    const auto snapshot = std::make_shared<Snapshot>(*context.snapshot);
    snapshot->applications = std::move(*listed.index);
    fleet.context.snapshot = snapshot;
  }
  for (Json& object : listed.objects) {
    std::string key = member_key(object);
    fleet.live.emplace(std::move(key), std::make_shared<const Json>(std::move(object)));
  }
  return fleet;
}

Json fleet_json(const FleetReport& found, const std::vector<std::string>& warnings) {
  Json report = report_json(found.applications, found.skipped);
  if (!warnings.empty()) report["warnings"] = warnings;
  return report;
}

}  // namespace

kube::ApiResult<Json> preview_repository(const Context& context, const RepositoryProposal& proposal) {
  const RevisionChange& change = proposal.change;
  if (trim(change.repository).empty() || change.revision.empty()) return fail("give both --repo and --revision");
  if (change.revision == "HEAD") {
    return fail("--revision: HEAD is the remote's default branch; give the proposed branch, or its commit");
  }
  Fleet fleet = TRY(list_fleet(context));
  std::map<std::string, Member> roots;
  for (const auto& [key, object] : fleet.live) roots[key] = {object, object};
  const Workspace workspace = TRY(Workspace::open(fleet.context.render));
  const FleetReport found =
      TRY(walk_fleet({fleet.context, &change, proposal.skips}, workspace, fleet.live, roots, proposal.depth));

  const auto is_left_out = [](const ApplicationReport& each) { return !each.error.empty() || !each.ignored.empty(); };
  if (!found.reads_repository && std::ranges::none_of(found.applications, is_left_out)) {
    return fail("no Application {} reads {}; spell --repo as their repoURL does{}",
                context.cluster ? "that you may see" : "of --live",
                json_quoted(shortened(split_user_info(change.repository).url, 200)),
                fleet.warnings.empty() ? "" : "; " + join(fleet.warnings, "; "));
  }
  if (!found.follows_base && found.applications.empty()) {
    if (is_commit_id(change.base, 7))
      return fail("--base: no Application names that commit; give the branch to merge into");
    fleet.warnings.push_back(fmt::format("no Application follows {}; --base names the branch to merge into",
                                         change.base.empty() ? "the default branch" : json_quoted(change.base)));
  }
  Json report = fleet_json(found, fleet.warnings);
  report["skipped"] = found.skipped;
  return report;
}

kube::ApiResult<Json> preview_application_set(const Context& context, const Proposal& proposal) {
  const auto slash = proposal.live_name.find('/');
  const bool names_namespace = slash != std::string::npos;
  const std::string home = names_namespace ? proposal.live_name.substr(0, slash) : context.argocd_namespace;
  const auto proposed = std::make_shared<const Json>(TRY(complete_application_set(proposal.application, home)));
  Json current = *proposed;
  if (names_namespace) current["metadata"]["namespace"] = home;
  if (!proposal.live_name.empty()) {
    current["metadata"]["name"] = proposal.live_name.substr(names_namespace ? slash + 1 : 0);
  }
  const Fleet fleet = TRY(list_fleet(context));
  const auto live = fleet.live.find(member_key(current));
  const Member root = {live == fleet.live.end() ? nullptr : live->second, proposed};
  const bool is_missing = !root.live && !proposal.live_name.empty();
  if (is_missing && !context.render.shared) return fail("--live-name: there is no {}", member_key(current));
  if (is_missing || !TRY(caller_may(context, "get", root.either())) ||
      (!root.live && !TRY(caller_may(context, "create", *proposed)))) {
    return kube::fail_with(403, fmt::format("permission denied: a preview of {} needs get access to it and, if it does "
                                            "not exist yet, create access and no --live-name",
                                            member_key(current)));
  }
  const Workspace workspace = TRY(Workspace::open(fleet.context.render));
  return fleet_json(
      TRY(walk_fleet({fleet.context}, workspace, fleet.live, {{member_key(current), root}}, proposal.depth)),
      fleet.warnings);
}

Result<std::vector<ApplicationReport>> preview_rendered_sets(const Context& context, const Workspace& workspace,
                                                             const std::map<std::string, ChildApplication>& sets,
                                                             int depth) {
  const Fleet fleet = TRY(list_fleet(context));
  std::map<std::string, Member> roots;
  for (const auto& [name, set] : sets) {
    const std::string key = member_key(set.live ? *set.live : *set.proposed);
    const auto real = fleet.live.find(key);
    const SharedJson stand_in = context.render.shared ? nullptr : set.live;
    const Member root = {real == fleet.live.end() ? stand_in : real->second, set.proposed};
    if (root.live || root.proposed) roots[key] = root;
  }
  return TRY(walk_fleet({fleet.context}, workspace, fleet.live, roots, depth)).applications;
}

}  // namespace projectgate::diff
