#include "policy/attribution/attribution.h"

#include <algorithm>
#include <unordered_set>

#include "policy/attribution/housekeeping.h"
#include "policy/attribution/inquiry.h"

namespace projectgate {
namespace {

Attribution exempt_as(std::string reason) {
  return {.kind = Attribution::Kind::exempt, .reason = std::move(reason)};
}

bool is_seen_syncing(const Suspect& suspect) {
  return suspect.able && suspect.application->is_active();
}

// Narrows to those that act as the request's user. Anyone can list another's object, so where an Application is seen
// making the write, those that Argo CD would not make it for are dropped: they could otherwise veto it.
Suspects plausible(const Inquiry& inquiry, Suspects suspects, bool needs_operation) {
  std::erase_if(suspects, [&](const Suspect& each) { return !inquiry.acts_as_user(*each.application); });
  const bool seen = std::any_of(suspects.begin(), suspects.end(), [&](const Suspect& each) {
    return needs_operation ? is_seen_syncing(each) : each.able;
  });
  if (seen) std::erase_if(suspects, [](const Suspect& each) { return !each.able; });
  return suspects;
}

Suspects find_suspects(const Inquiry& inquiry, const ObjectLookup& lookup) {
  const Request& request = inquiry.request;
  const auto of_action = [&] { return plausible(inquiry, suspects_of_action(inquiry, lookup), false); };
  if (inquiry.role == Role::server || !request.subresource.empty()) return of_action();

  Suspects suspects = plausible(inquiry, suspects_of_sync(inquiry), true);
  if (inquiry.role == Role::controller) return suspects;
  // The account serves argocd-server too, so unless a sync accounts for the write, it may be an action.
  const bool is_sync = std::any_of(suspects.begin(), suspects.end(), [&](const Suspect& each) {
    return (request.dry_run || is_seen_syncing(each)) &&
           (!inquiry.is_tracked_kind() || each.application->lists(inquiry.hash));
  });
  if (is_sync) return suspects;
  const Suspects acting = of_action();
  suspects.insert(suspects.end(), acting.begin(), acting.end());
  return plausible(inquiry, std::move(suspects), false);
}

std::vector<Candidate> candidates_among(const Inquiry& inquiry, const Suspects& suspects) {
  std::vector<Candidate> candidates;
  std::unordered_set<const Application*> seen;
  for (const Suspect& suspect : suspects) {
    if (seen.insert(suspect.application).second) {
      candidates.push_back(inquiry.candidate(*suspect.application, suspect.evidence));
    }
  }
  return candidates;
}

bool is_by_another_project(const Suspects& suspects, const Application& manager) {
  return std::any_of(suspects.begin(), suspects.end(),
                     [&](const Suspect& each) { return each.application->project != manager.project; });
}

std::optional<Candidate> wronged_manager(const Inquiry& inquiry, const Suspects& suspects,
                                         const std::vector<const Application*>& managers) {
  if (inquiry.is_server_side_diff() && suspects.size() == 1 &&
      std::find(managers.begin(), managers.end(), suspects.front().application) != managers.end()) {
    return std::nullopt;
  }
  const Request& request = inquiry.request;
  const Application* stamped = request.is_crd() ? nullptr : inquiry.stamped_on(request.old_object, inquiry.key);
  for (const Application* manager : managers) {
    // Listing is free, so it is a claim only where the project may write the object.
    if (is_by_another_project(suspects, *manager) && (manager == stamped || is_entitled(inquiry, *manager))) {
      return inquiry.candidate(*manager, manager == stamped ? "tracking-id" : "resources");
    }
  }
  return std::nullopt;
}

void judge_ownership(const Inquiry& inquiry, const Suspects& suspects, Attribution& attribution) {
  if (inquiry.request.operation != Operation::update && inquiry.request.operation != Operation::remove) return;
  const auto managers = managers_of(inquiry);
  const auto parent =
      std::find_if(suspects.begin(), suspects.end(), [](const Suspect& each) { return each.evidence == "owner"; });
  if (!managers.empty()) {
    attribution.taken_from = wronged_manager(inquiry, suspects, managers);
  } else if (parent == suspects.end()) {
    attribution.adopts = inquiry.is_tracked_kind();
  } else if (is_by_another_project(suspects, *parent->application)) {
    attribution.taken_from = inquiry.candidate(*parent->application, parent->evidence);
  }
}

// A new stamp is Argo CD's word. One that was there before shows only who wrote the object last.
bool may_be_behind(const Inquiry& inquiry, const Suspects& suspects) {
  if (inquiry.role != Role::controller || inquiry.request.dry_run || !inquiry.request.subresource.empty()) return false;
  const Application* first = suspects.front().application;
  if (first->is_active()) return std::none_of(suspects.begin(), suspects.end(), is_seen_syncing);
  return suspects.size() > 1 || first == inquiry.stamped_on(inquiry.request.old_object, inquiry.key);
}

std::string why_unattributed(const Inquiry& inquiry) {
  const Request& request = inquiry.request;
  if (inquiry.role == Role::server || !request.subresource.empty()) {
    return "no Application tracks or lists this object or one of its owners";
  }
  const std::string instance = tracked_by(request.subject(), inquiry.key, inquiry.snapshot.settings);
  if (inquiry.is_tracked_kind() && !instance.empty()) {
    const Application* named =
        inquiry.snapshot.applications.find_instance(instance, inquiry.snapshot.options.argocd_namespace);
    const std::string quoted = json_quoted(instance);
    if (named == nullptr) return fmt::format("it is tracked by Application {}, which does not exist", quoted);
    if (!deploys_to(*named, inquiry.snapshot.options.cluster)) {
      return fmt::format("it is tracked by Application {}, whose destination is another cluster", quoted);
    }
    if (!inquiry.writes_here(*named)) {
      return fmt::format("it is tracked by Application {}, whose namespace is not among its project's sourceNamespaces",
                         quoted);
    }
  }
  if (inquiry.role == Role::impersonated) {
    return fmt::format("no Application that is writing it has {} among its project's destinationServiceAccounts",
                       request.user);
  }
  if (!inquiry.is_tracked_kind()) return "no Application that may write it is being synced";
  return "it has no tracking id of its own, and no Application that lists it is being synced";
}

}  // namespace

Attribution attribute(const Request& request, const Snapshot& snapshot, const ObjectLookup& lookup) {
  const GateOptions& options = snapshot.options;
  const Role role = role_of(request.user, options);
  if (role == Role::outsider) return exempt_as("other-user");
  if (!options.own_namespace.empty() && request.namespace_name == options.own_namespace) {
    return exempt_as("own-namespace");
  }
  if (is_housekeeping(request, role, snapshot)) return exempt_as("housekeeping");

  const Inquiry inquiry(request, role, snapshot);
  const Suspects suspects = find_suspects(inquiry, lookup);
  // A comparison diffs an object before it has saved the list that names it.
  if (suspects.empty() && inquiry.is_server_side_diff()) return exempt_as("server-side-diff");
  if (suspects.empty()) return {.reason = why_unattributed(inquiry), .provisional = true};
  Attribution attribution{.kind = Attribution::Kind::attributed,
                          .candidates = candidates_among(inquiry, suspects),
                          .provisional = may_be_behind(inquiry, suspects)};
  judge_ownership(inquiry, suspects, attribution);
  return attribution;
}

}  // namespace projectgate
