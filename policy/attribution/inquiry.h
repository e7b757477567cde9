#pragma once

#include <string_view>
#include <vector>

#include "policy/attribution/attribution.h"
#include "policy/attribution/identity.h"
#include "policy/snapshot.h"

// The parts of attribute(). Nothing else includes this.
namespace projectgate {

// An Application that may have made the write.
struct Suspect {
  const Application* application;
  std::string_view evidence;
  // False if Argo CD would not make this write for it. Such a one counts only when no other is seen making it.
  bool able = true;
};
using Suspects = std::vector<Suspect>;

// One write, and what the snapshot knows of its object. It passes over the Applications that cannot write here: those
// for other clusters, and those in a namespace that their project does not admit.
class Inquiry {
 public:
  Inquiry(const Request& write, Role asker, const Snapshot& known);

  const Request& request;
  const Role role;
  const Snapshot& snapshot;
  const ObjectKey key;
  const ObjectHash hash;

  // Argo CD stamps no CRD, and no Namespace that it makes by itself.
  bool is_tracked_kind() const { return !request.is_crd() && !request.is_namespace(); }
  bool is_server_side_diff() const { return request.dry_run && request.field_manager == "argocd-controller"; }
  bool writes_here(const Application& application) const;
  // The Application that the stamp on `object` names, if any.
  const Application* stamped_on(const JsonView& object, const ObjectKey& object_key) const;
  std::vector<const Application*> listing(const ObjectKey& object_key) const;
  // Whether Argo CD's own checks let the Application write the object.
  bool argocd_admits(const Application& application) const;
  // Whether Argo CD would make its writes as this request's user.
  bool acts_as_user(const Application& application) const;
  Candidate candidate(const Application& application, std::string_view evidence) const;

 private:
  const Project* project_of(const Application& application) const;
};

// Who may be syncing, pruning or diffing the object.
Suspects suspects_of_sync(const Inquiry& inquiry);
// On whose behalf argocd-server may be acting on it.
Suspects suspects_of_action(const Inquiry& inquiry, const ObjectLookup& lookup);
// Who manages the object as it stands. Several may claim a CRD or a Namespace.
std::vector<const Application*> managers_of(const Inquiry& inquiry);
// Whether the Application's project would let it write the object as it stands.
bool is_entitled(const Inquiry& inquiry, const Application& application);

}  // namespace projectgate
