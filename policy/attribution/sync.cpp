#include <algorithm>

#include "policy/attribution/inquiry.h"
#include "policy/model/glob.h"

namespace projectgate {
namespace {

bool update_keeps_stamp(const Inquiry& inquiry) {
  const Request& request = inquiry.request;
  const Settings& settings = inquiry.snapshot.settings;
  return request.operation == Operation::update &&
         tracked_by(request.object, inquiry.key, settings) == tracked_by(request.old_object, inquiry.key, settings);
}

// Whether the sync could make this write without putting its own stamp on the object.
bool could_leave_no_stamp(const Inquiry& inquiry, const Sync& sync) {
  const Request& request = inquiry.request;
  if (request.is_crd() || request.operation == Operation::remove || sync.own_manifests) return true;
  // RBAC objects are first reconciled, which merges in new rules and keeps the live annotations.
  const bool may_keep_it =
      request.group == "rbac.authorization.k8s.io" ||
      std::any_of(sync.keeps_stamp_on.begin(), sync.keeps_stamp_on.end(), [&](const KindPattern& pattern) {
        return destination_glob_matches(pattern.group, request.group) &&
               destination_glob_matches(pattern.kind, request.kind);
      });
  return may_keep_it && update_keeps_stamp(inquiry);
}

void add_listers(const Inquiry& inquiry, const Application* stamped, Suspects& suspects) {
  for (const Application* application : inquiry.listing(inquiry.key)) {
    if (!application->is_active() && !inquiry.request.dry_run) continue;
    // A deletion removes only what bears the Application's stamp, and it can hang for ever.
    const bool reaches_it = application->sync || application == stamped;
    suspects.push_back({application, "resources", reaches_it && inquiry.argocd_admits(*application)});
  }
}

void add_destinations(const Inquiry& inquiry, Suspects& suspects) {
  const Request& request = inquiry.request;
  for (const Application* application : inquiry.snapshot.applications.destined_for(inquiry.key.name)) {
    if ((!application->is_active() && !request.dry_run) || !inquiry.writes_here(*application)) continue;
    const auto& sync = application->sync;
    const bool asked_for = sync && ((request.operation == Operation::create && sync->creates_namespace) ||
                                    (request.operation == Operation::update && sync->updates_namespace));
    suspects.push_back({application, "destination", asked_for && inquiry.argocd_admits(*application)});
  }
}

bool is_removing_it(const Inquiry& inquiry, const Application& owner) {
  const Request& request = inquiry.request;
  if (request.operation != Operation::remove || request.is_crd() || !owner.is_active()) return false;
  // A hook may be gone again before any list has it.
  const JsonView annotations = request.old_object["metadata"]["annotations"];
  return owner.would_remove(inquiry.hash) || annotations["argocd.argoproj.io/hook"].is_string() ||
         annotations["helm.sh/hook"].is_string();
}

// Syncs that may be writing the object although their lists do not say so.
void add_stale_lists(const Inquiry& inquiry, const Application* stamped, Suspects& suspects) {
  if (stamped != nullptr && is_removing_it(inquiry, *stamped)) return;  // then it matters little who did
  const auto add = [&](const Application* application) {
    if (!application->sync || !application->sync->stale_list) return;
    const bool able = application == stamped || could_leave_no_stamp(inquiry, *application->sync);
    if ((able || !inquiry.is_tracked_kind()) && inquiry.writes_here(*application) &&
        inquiry.argocd_admits(*application)) {
      suspects.push_back({application, "stale-list", able});
    }
  };
  for (const Application* application : inquiry.snapshot.applications.syncing()) add(application);
  if (inquiry.is_tracked_kind()) return;
  for (const Application* application : inquiry.snapshot.applications.hand_written()) add(application);
}

// The controller has changed an object whose owner is idle, so it was for another, whatever that one's status claims.
void add_other_syncs(const Inquiry& inquiry, Suspects& suspects) {
  for (const Application* application : inquiry.snapshot.applications.syncing()) {
    if (inquiry.writes_here(*application) && inquiry.argocd_admits(*application)) {
      suspects.push_back({application, "syncing"});
    }
  }
}

// A diff changes nothing, and a denial stops all of an Application's syncs: one that may make the write is enough.
Suspects suspects_of_diff(const Inquiry& inquiry, const Application* stamped) {
  if (stamped != nullptr &&
      (inquiry.is_tracked_kind() || (inquiry.request.is_namespace() && stamped->lists(inquiry.hash)))) {
    return {{stamped, "tracking-id"}};
  }
  for (const Application* application : inquiry.listing(inquiry.key)) {
    if (inquiry.acts_as_user(*application) && is_entitled(inquiry, *application)) return {{application, "resources"}};
  }
  return {};
}

}  // namespace

Suspects suspects_of_sync(const Inquiry& inquiry) {
  const Request& request = inquiry.request;
  const Application* stamped = inquiry.stamped_on(request.subject(), inquiry.key);
  Suspects suspects = inquiry.is_server_side_diff() ? suspects_of_diff(inquiry, stamped) : Suspects{};
  if (!suspects.empty()) return suspects;

  // A delete hook is never listed, but is stamped whatever its kind.
  if (stamped != nullptr &&
      (inquiry.is_tracked_kind() || (stamped->deleting && request.operation == Operation::create))) {
    suspects.push_back({stamped, "tracking-id"});
  }
  add_listers(inquiry, stamped, suspects);
  if (request.is_namespace()) add_destinations(inquiry, suspects);
  add_stale_lists(inquiry, stamped, suspects);
  if (inquiry.role == Role::controller && !request.dry_run && inquiry.is_tracked_kind() && stamped != nullptr &&
      !stamped->is_active() && stamped == inquiry.stamped_on(request.old_object, inquiry.key)) {
    add_other_syncs(inquiry, suspects);
  }
  return suspects;
}

}  // namespace projectgate
