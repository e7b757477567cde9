#pragma once

#include "diff/context.h"
#include "diff/identity.h"
#include "policy/offline/manifest.h"
#include "policy/verdict.h"

// What rules see around the objects of a preview. Throughout, the context must have a snapshot.
namespace projectgate::diff {

// An Application and what it renders.
struct Side {
  const Json& application;
  const ObjectsByIdentity& objects;
};

// The destination, as it will be once one side is synced.
class Surroundings {
 public:
  // After a sync that goes from one side to the other.
  static Result<Surroundings> after_sync(const Context& context, const Side& from, const Side& to,
                                         const RequestBuilder& requests);

  // `manages_old_object` decides whether a violation can count as existing.
  JudgedObject judge_write(const Request& request, bool manages_old_object) const;

 private:
  Surroundings(const Context& context, const Json& application);
  // Whether the caller may learn what rules see around this write.
  bool is_open_to_caller(const Request& request) const;
  Result<void> overlay_with(const Side& from, const Side& to, bool removes, RequestBuilder requests);

  Application application_;
  Snapshot snapshot_;
  Candidate candidate_;
  std::shared_ptr<const Snapshot> without_cluster_;  // set in the service
};

// The verdict of the `applications` rules on the proposed Application. `live` may be null.
Result<JudgedObject> judge_application(const Context& context, const Json& live, const Json& proposed,
                                       const RequestBuilder& requests);

// Whether a change elsewhere in the Application can change the verdict on one of its objects.
bool rules_read_surroundings(const Context& context, const Application& application);

// Refuses a lookup on a kind that `scopes` lacks, and warns of what the project's rules read and the preview lacks.
Result<void> check_surroundings(const Context& context, const Application& application, const Scopes& scopes,
                                std::vector<std::string>& warnings);

}  // namespace projectgate::diff
