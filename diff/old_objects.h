#pragma once

#include <map>
#include <set>

#include "diff/context.h"
#include "diff/identity.h"
#include "kube/known_kinds.h"
#include "policy/plan/live_objects.h"
#include "policy/plan/plan.h"

// What a previewed sync finds at its destination. Throughout, the context must have a snapshot.
namespace projectgate::diff {

enum class OldObjectOrigin : std::uint8_t {
  rendered,  // the live side's manifest stands for it
  skipped,   // likewise, but that says `Skip`, so it may never have been applied
  cluster,
};

struct OldObject {
  JsonView object = {};  // null if there is none
  OldObjectOrigin origin = OldObjectOrigin::rendered;
};
using OldObjects = std::map<ObjectIdentity, OldObject>;

// The scope of each kind must be among the plan's.
ObjectKey key_in(const Plan& plan, const PlannedObject& object);
ObjectIdentity identity_of(const ObjectKey& key);

// What a sync of `plan` leaves in an empty cluster.
OldObjects left_by(const Plan& plan, const Snapshot& snapshot);

// Reads Argo CD's own cluster, if that is the destination. What it cannot read stays unknown.
class DestinationReader {
 public:
  DestinationReader(const Context& context, const Application& application);

  // The CRD of a kind, or null.
  Json find_crd(std::string_view group, std::string_view kind);
  // Puts the real object in the place of what stands for it. The service never does, since a rule's message could
  // show a caller what is in it; nor is a Secret ever read.
  void read(const std::string& api_version, const ObjectIdentity& identity, OldObjects& objects);

 private:
  const kube::Client* client_;
  bool reads_objects_;
  kube::KnownKinds kinds_;
  std::set<std::pair<std::string, std::string>> unreadable_;  // by kind and namespace
};

}  // namespace projectgate::diff
