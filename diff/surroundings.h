#pragma once

#include "diff/context.h"
#include "diff/sync_writes.h"
#include "policy/offline/manifest.h"
#include "policy/verdict.h"

// What rules see around the objects of a preview. Throughout, the context must have a snapshot.
namespace projectgate::diff {

using Verdicts = std::map<ObjectIdentity, JudgedObject>;

// Judges each write, in the destination as the sync leaves it. Either Application may be null.
Verdicts judge_sync(const Context& context, const Json& live, const Json& proposed,
                    std::span<const SyncedObject> objects);

// Whether the snapshot's inventory is of the Application's destination.
bool sees_destination(const Context& context, const Application& application);

// The verdict of the `applications` rules on the proposed Application. `live` may be null.
Result<JudgedObject> judge_application(const Context& context, const Json& live, const Json& proposed,
                                       const RequestBuilder& requests);

// Refuses a lookup on a kind that `scopes` lacks, and warns of what the project's rules read and the preview lacks.
Result<void> check_surroundings(const Context& context, const Application& application, const Scopes& scopes,
                                std::vector<std::string>& warnings);

}  // namespace projectgate::diff
