#include "policy/attribution/attribution.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/json/json.h"
#include "base/ranges.h"
#include "policy/attribution/housekeeping.h"
#include "policy/attribution/matches.h"
#include "policy/attribution/shared_account.h"

namespace projectgate {
namespace {

Attribution exempt_as(std::string reason, bool provisional = false) {
  return {.kind = Attribution::Kind::exempt, .reason = std::move(reason), .provisional = provisional};
}

bool is_in_own_namespace(const Request& request, const GateOptions& options) {
  return !options.own_namespace.empty() && request.namespace_name == options.own_namespace;
}

// A sync never comes from argocd-server, and never writes a subresource.
bool may_be_sync(const ArgoWrite& write) {
  return write.role != Role::server && write.request.subresource.empty();
}

// Anyone can list another project's object, and must not gain a veto by that. So once a match `explains` the write,
// the Applications for which Argo CD would not make it are dropped.
template <typename Predicate>
Matches narrowed(Matches matches, const ArgoWrite& write, Predicate explains) {
  std::erase_if(matches, [&](const Match& each) { return !writes_as_this_user(*each.application, write); });
  if (std::ranges::any_of(matches, explains)) {
    std::erase_if(matches, [](const Match& each) { return !each.could_write; });
  }
  return matches;
}

Matches find_matches(const ArgoWrite& write, const ObjectLookup& lookup) {
  const auto of_action = [&] { return narrowed(action_matches(write, lookup), write, &Match::could_write); };
  if (!may_be_sync(write)) return of_action();

  Matches matches = narrowed(sync_matches(write), write, &Match::is_syncing_it);
  if (write.role == Role::controller) return matches;

  // argocd-server uses this account too, so unless a sync accounts for the write, it may be an action.
  const auto accounts_for_it = [&](const Match& each) {
    return (write.request.dry_run || each.is_syncing_it()) && !each.is_guess() &&
           (!is_tracked_kind(write.key) || each.application->lists(write.key));
  };
  if (std::ranges::any_of(matches, accounts_for_it)) return matches;
  std::ranges::copy(of_action(), std::back_inserter(matches));
  return narrowed(std::move(matches), write, &Match::could_write);
}

// Plans settle a write that several Applications may have made. Sets the flags of `attribution` that say how.
Matches find_matches(const ArgoWrite& write, const ObjectLookup& lookup, const PlanLookup& plans,
                     Attribution& attribution) {
  // A source can render differently each time, so neither its list nor its plan rules an Application out.
  Matches everyone = find_matches({write.request, write.snapshot, write.role, write.key, false}, lookup);
  const auto is_the_first = [&](const Match& each) { return each.application == everyone.front().application; };
  const bool is_guesswork = std::ranges::all_of(everyone, &Match::is_guess);
  if (everyone.empty() || (!is_guesswork && std::ranges::all_of(everyone, is_the_first))) return everyone;

  PlanEvidence evidence = plan_evidence(write, everyone, plans);
  attribution.awaits_plan = evidence.awaits_plan;
  attribution.one_candidate_suffices = !evidence.explaining.empty();
  if (attribution.one_candidate_suffices) return std::move(evidence.explaining);

  // That an Application merely syncs may add limits, but must not be all that permits a write.
  Matches by_lists = find_matches(write, lookup);
  if (by_lists.empty()) return by_lists;
  // The likely writer may have no plan at hand. It must then fare no worse than without plans.
  const auto is_unplanned = [&](const Match& each) { return contains(evidence.unplanned, each.application); };
  if (!write.snapshot.options.denies_unplanned && std::ranges::any_of(by_lists, is_unplanned)) return by_lists;
  // If no plan holds the write, the watch may have yet to deliver the operation that makes it.
  attribution.provisional = is_guesswork && evidence.unplanned.empty();
  return everyone;
}

// Each Application once, with its first evidence.
std::vector<Candidate> candidates_among(const Matches& matches, const Snapshot& snapshot) {
  std::vector<Candidate> candidates;
  std::unordered_set<const Application*> seen;
  for (const Match& match : matches) {
    if (seen.insert(match.application).second) {
      candidates.push_back(candidate_for(*match.application, match.evidence, snapshot));
    }
  }
  return candidates;
}

bool looks_up_objects(const Request& request, const GovernedProject* governed) {
  bool found = false;
  for (const Policy* policy : governed != nullptr ? std::span(governed->policies) : std::span<const Policy* const>()) {
    if (policy->lookups.empty()) continue;
    policy->lists.for_each_validation([&](const Entry& entry, const Validation& validation) {
      found = found || (reads(validation.rule, RuleVariable::lookups) && selects(entry, request));
    });
  }
  return found;
}

// Lookups see what the sync has yet to write, so that the order of its writes does not matter.
void add_plans(const ArgoWrite& write, const PlanLookup& plans, Attribution& attribution) {
  const Snapshot& snapshot = write.snapshot;
  for (Candidate& candidate : attribution.candidates) {
    if (!candidate.is_syncing || !looks_up_objects(write.request, snapshot.projects->find(candidate.project))) continue;
    const auto [namespace_name, name] = split_app_name(candidate.app, snapshot.options.argocd_namespace);
    const KnownPlan known = plans(*snapshot.applications.find(namespace_name, name), true);
    candidate.plan = known.plan;
    attribution.awaits_plan = attribution.awaits_plan || known.is_coming;
  }
}

// The controller writes only during an operation. If the snapshot shows none, the watch has yet to deliver it.
bool awaits_operation(const ArgoWrite& write, const Matches& matches) {
  if (write.role != Role::controller || write.request.dry_run || !may_be_sync(write)) return false;
  const Application* first = matches.front().application;  // the one that the tracking id names, if any
  if (first->is_active()) return std::ranges::none_of(matches, &Match::is_syncing_it);
  // A tracking id that Argo CD has just written names the writer. One that was there before names the last writer.
  return matches.size() > 1 || first == tracking_application(write.request.old_object, write.key, write.snapshot);
}

std::string why_unattributed(const ArgoWrite& write) {
  if (!may_be_sync(write)) return "no Application tracks or lists this object or one of its owners";
  const Snapshot& snapshot = write.snapshot;
  const std::string instance = tracked_by(write.request.subject(), write.key, snapshot.settings);
  if (is_tracked_kind(write.key) && !instance.empty()) {
    const Application* named = snapshot.applications.find_instance(instance, snapshot.options.argocd_namespace);
    const std::string tracked = "it is tracked by Application " + json_quoted(instance);
    if (named == nullptr) return tracked + ", which does not exist";
    if (!deploys_to(*named, snapshot.options.cluster)) return tracked + ", whose destination is another cluster";
    if (!can_write_here(*named, snapshot)) {
      return tracked + ", whose namespace is not among its project's sourceNamespaces";
    }
  }
  if (write.role == Role::impersonated) {
    return fmt::format("no Application that is writing it has {} among its project's destinationServiceAccounts",
                       write.request.actor.user);
  }
  if (!is_tracked_kind(write.key)) return "no Application that may write it is being synced";
  return "it has no tracking id of its own, and no Application that lists it is being synced";
}

}  // namespace

std::string_view name_of(Evidence evidence) {
  constexpr std::array names = {"",        "tracking-id", "resources", "destination", "stale-list",
                                "syncing", "owner",       "hook",      "plan"};
  return names[static_cast<std::size_t>(evidence)];
}

Attribution attribute(const Request& request, const Snapshot& snapshot, const ObjectLookup& lookup,
                      const PlanLookup& plans) {
  const GateOptions& options = snapshot.options;
  const ArgoWrite write{request, snapshot, role_of(request.actor.user, options), request.key()};
  if (write.role == Role::outsider) return exempt_as("other-user");
  if (is_in_own_namespace(request, options)) return exempt_as("own-namespace");
  if (is_housekeeping(request, write.role, snapshot)) return exempt_as("housekeeping");
  // These two rest on what no Application is doing, and the watch may have yet to deliver one that is.
  if (is_token_rotation(write)) return exempt_as("token-rotation", true);
  if (is_by_outer_argocd(write)) return exempt_as("outer-argocd", true);

  Attribution attribution{.kind = Attribution::Kind::attributed};
  Matches matches;
  const bool is_diff = request.is_server_side_diff();
  if (is_diff && may_be_sync(write) && request.operation != Operation::remove) {
    matches = narrowed(diff_matches(write), write, &Match::could_write);
    attribution.one_candidate_suffices = std::ranges::any_of(matches, &Match::could_write);
  }
  if (!attribution.one_candidate_suffices) {
    const bool plans_apply = plans && !is_diff && may_be_sync(write);
    matches = plans_apply ? find_matches(write, lookup, plans, attribution) : find_matches(write, lookup);
  }
  if (is_diff) std::erase_if(matches, [](const Match& each) { return !each.could_write; });
  // Argo CD diffs an object before it has saved the list that names it.
  if (matches.empty() && is_diff) return exempt_as("server-side-diff");
  if (matches.empty())
    return {.reason = why_unattributed(write), .provisional = true, .awaits_plan = attribution.awaits_plan};

  attribution.candidates = candidates_among(matches, snapshot);
  attribution.provisional = attribution.provisional || awaits_operation(write, matches);
  add_claimants(write, matches, attribution);
  if (plans && !is_diff && may_be_sync(write)) add_plans(write, plans, attribution);
  return attribution;
}

Attribution attribute_planned(const Request& request, const Application& application, const Snapshot& snapshot) {
  if (is_in_own_namespace(request, snapshot.options)) return exempt_as("own-namespace");
  Attribution attribution = attributed_to(candidate_for(application, Evidence::plan, snapshot));
  Cluster& cluster = attribution.candidates.front().cluster;
  cluster = known_in_full(cluster);
  add_claimants({request, snapshot, Role::controller, request.key()}, {{&application, Evidence::plan}}, attribution);
  return attribution;
}

}  // namespace projectgate
