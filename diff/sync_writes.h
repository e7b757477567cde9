#pragma once

#include "diff/ignored_differences.h"
#include "diff/old_objects.h"
#include "policy/offline/manifest.h"

// The writes of the sync that would follow a proposal, by its plan. Throughout, the context must have a snapshot.
namespace projectgate::diff {

// An Application, which may be null, and what it renders.
struct Side {
  const Json& application;
  const ObjectsByIdentity& objects;
};

struct SyncedObject {
  ObjectIdentity identity;
  std::vector<Request> writes = {};
  OldObjectOrigin origin = OldObjectOrigin::rendered;  // of the object that they start from
  JsonView lasting = {};                               // as the sync leaves it; null for a hook, which may not stay
  bool is_removed = false;
  bool waits_for_deletion = false;  // a hook that runs only when the Application is deleted
};

// Without a proposed Application, the writes are those of deleting the live one.
Result<std::vector<SyncedObject>> sync_writes(const Context& context, const Side& live, const Side& proposed,
                                              RequestBuilder requests, const IgnoredDifferences& ignored);

// Whether the Application has RespectIgnoreDifferences=true.
bool respects_ignored_differences(const Json& application);

}  // namespace projectgate::diff
