#pragma once

#include <vector>

#include "policy/attribution/attribution.h"
#include "policy/attribution/identity.h"
#include "policy/snapshot.h"

// The steps of attribute(), and the questions that they ask of a snapshot. Only this folder includes it.
namespace projectgate {

// A write by one of Argo CD's users.
struct ArgoWrite {
  const Request& request;
  const Snapshot& snapshot;
  Role role;
  ObjectKey key;
};

// An Application that evidence links to the write.
struct Match {
  const Application* application;
  Evidence evidence;
  bool could_write = true;  // false if Argo CD would not make this write for it
};
using Matches = std::vector<Match>;

// Who may be comparing the object, by a server-side diff.
Matches diff_matches(const ArgoWrite& write);
// Who may be syncing or pruning it.
Matches sync_matches(const ArgoWrite& write);
// For whom argocd-server may be running an action, a patch or a deletion on it.
Matches action_matches(const ArgoWrite& write, const ObjectLookup& lookup);
// Sets `claimants` and `adopts`, for an update or a deletion.
void add_claimants(const ArgoWrite& write, const Matches& matches, Attribution& attribution);

// Argo CD puts no tracking id on a CRD, or on a Namespace that it creates by itself, so one there proves nothing.
inline bool is_tracked_kind(const ObjectKey& key) {
  return !key.is_crd() && !key.is_namespace();
}

// False if the Application deploys to another cluster, or stands outside its project's sourceNamespaces.
bool can_write_here(const Application& application, const Snapshot& snapshot);
// Of those that can write here: the one that the object's tracking id names, or null; those that list the object.
const Application* tracking_application(const JsonView& object, const ObjectKey& key, const Snapshot& snapshot);
std::vector<const Application*> listing_applications(const ObjectKey& key, const Snapshot& snapshot);

// Whether Argo CD's own check of the AppProject, by kind and destination, lets the Application write the object.
bool argocd_permits(const Application& application, const ArgoWrite& write);
// Whether Argo CD would make the Application's writes as this write's user.
bool writes_as_this_user(const Application& application, const ArgoWrite& write);

Candidate candidate_for(const Application& application, Evidence evidence, const Snapshot& snapshot);

}  // namespace projectgate
