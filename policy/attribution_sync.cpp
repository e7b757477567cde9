#include <algorithm>

#include "policy/attribution_inquiry.h"
#include "policy/glob.h"

namespace projectgate {
namespace {

// Whether the sync could make this write without putting its own stamp on the object.
bool could_leave_no_stamp(const Inquiry& inquiry, const Sync& sync) {
  const Request& request = inquiry.request;
  if (request.is_crd() || request.operation == Operation::remove || sync.own_manifests) return true;
  if (request.operation != Operation::update) return false;
  const Settings& settings = inquiry.snapshot.settings;
  const std::string stamp = tracked_by(request.object, inquiry.key, settings);
  if (stamp != tracked_by(request.old_object, inquiry.key, settings)) return false;
  // RBAC objects are first reconciled, which merges in new rules and keeps the live annotations.
  if (request.group == "rbac.authorization.k8s.io") return true;
  return std::any_of(sync.keeps_stamp_on.begin(), sync.keeps_stamp_on.end(), [&](const KindPattern& pattern) {
    return destination_glob_matches(pattern.group, request.group) &&
           destination_glob_matches(pattern.kind, request.kind);
  });
}

void add_listers(const Inquiry& inquiry, const Application* stamped, Suspects& suspects) {
  for (const Application* application : inquiry.listing(inquiry.key)) {
    if (!application->is_active()) continue;
    // A deletion removes only what bears the Application's stamp, and it can hang for ever.
    const bool reaches_it = application->sync || application == stamped;
    suspects.push_back({application, "resources", reaches_it && inquiry.argocd_admits(*application)});
  }
}

void add_destinations(const Inquiry& inquiry, Suspects& suspects) {
  const Operation operation = inquiry.request.operation;
  for (const Application* application : inquiry.snapshot.applications.destined_for(inquiry.key.name)) {
    if (!application->is_active() || !inquiry.writes_here(*application)) continue;
    const auto& sync = application->sync;
    const bool asked_for = sync && ((operation == Operation::create && sync->creates_namespace) ||
                                    (operation == Operation::update && sync->updates_namespace));
    suspects.push_back({application, "destination", asked_for && inquiry.argocd_admits(*application)});
  }
}

// Syncs that may be writing the object although their lists do not say so.
void add_stale_lists(const Inquiry& inquiry, const Application* stamped, Suspects& suspects) {
  const Request& request = inquiry.request;
  const bool owner_at_work = stamped != nullptr && stamped->is_active();
  if (request.operation == Operation::remove && owner_at_work && stamped->would_remove(inquiry.hash) &&
      !request.is_crd()) {
    return;
  }
  for (const Application* application : inquiry.snapshot.applications.syncing()) {
    if (!application->sync || !application->sync->stale_list) continue;
    const bool able = application == stamped || could_leave_no_stamp(inquiry, *application->sync);
    if (!able && inquiry.is_tracked_kind()) continue;
    if (inquiry.writes_here(*application) && inquiry.argocd_admits(*application)) {
      suspects.push_back({application, "stale-list", able});
    }
  }
}

// The controller has changed an object whose owner is idle, so it was for another, whatever that one's status claims.
void add_other_syncs(const Inquiry& inquiry, Suspects& suspects) {
  for (const Application* application : inquiry.snapshot.applications.syncing()) {
    if (inquiry.writes_here(*application) && inquiry.argocd_admits(*application)) {
      suspects.push_back({application, "syncing"});
    }
  }
}

// A server-side diff runs with no operation. It changes nothing, so here a rival's claim need not fail the owner's.
void add_idle_for_dry_run(const Inquiry& inquiry, Suspects& suspects) {
  for (const Application* application : inquiry.listing(inquiry.key)) suspects.push_back({application, "resources"});
  if (inquiry.request.is_namespace() && suspects.empty()) {
    for (const Application* application : inquiry.snapshot.applications.destined_for(inquiry.key.name)) {
      if (inquiry.writes_here(*application)) suspects.push_back({application, "destination"});
    }
  }
  if (suspects.size() < 2) return;
  const auto entitled = std::find_if(suspects.begin(), suspects.end(), [&](const Suspect& each) {
    return inquiry.acts_as_user(*each.application) && is_entitled(inquiry, *each.application);
  });
  if (entitled != suspects.end()) suspects = {*entitled};
}

bool has_able_suspect(const Suspects& suspects) {
  return std::any_of(suspects.begin(), suspects.end(), [](const Suspect& each) { return each.able; });
}

}  // namespace

Suspects suspects_of_sync(const Inquiry& inquiry) {
  const Request& request = inquiry.request;
  const Application* stamped = inquiry.stamped_on(request.subject(), inquiry.key);
  Suspects suspects;
  if (stamped != nullptr && inquiry.is_tracked_kind()) {
    suspects.push_back({stamped, "tracking-id"});
  } else if (stamped != nullptr && stamped->deleting && request.operation == Operation::create) {
    suspects.push_back({stamped, "tracking-id"});  // a delete hook: never listed, but stamped whatever its kind
  }
  add_listers(inquiry, stamped, suspects);
  if (request.is_namespace()) add_destinations(inquiry, suspects);
  add_stale_lists(inquiry, stamped, suspects);

  if (request.dry_run) {
    if (has_able_suspect(suspects)) return suspects;
    Suspects idle;
    add_idle_for_dry_run(inquiry, idle);
    return idle.empty() ? suspects : idle;
  }
  if (inquiry.role == Role::controller && inquiry.is_tracked_kind() && stamped != nullptr && !stamped->is_active() &&
      stamped == inquiry.stamped_on(request.old_object, inquiry.key)) {
    add_other_syncs(inquiry, suspects);
  }
  return suspects;
}

}  // namespace projectgate
