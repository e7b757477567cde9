#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "diff/context.h"
#include "diff/fetch/revision_change.h"
#include "diff/report/report.h"

// One step of a preview of many: an Application or an ApplicationSet, and what came of it.
namespace projectgate::diff {

using SharedJson = std::shared_ptr<const Json>;

// The same for all members.
struct FleetJob {
  const Context& context;
  const RevisionChange* change = nullptr;  // null for `--app`
  bool skips = false;                      // what the change cannot have touched
};

// Either side may be null, but not both. They are one pointer if the change leaves the object itself alone.
struct Member {
  SharedJson live;
  SharedJson proposed;

  const Json& either() const { return live ? *live : *proposed; }
  bool is_edited() const { return live != proposed; }
};

struct MemberOutcome {
  bool is_hidden = false;  // from the caller, who must learn nothing else of this outcome
  bool is_denied = false;  // hidden, or new and not the caller's to create
  bool reads_repository = false;
  bool follows_base = false;
  bool is_skipped = false;
  std::optional<ApplicationReport> report = {};
  std::string fatal = {};  // ends the whole preview
  // As it rendered or generated them before and after, by member_key().
  std::map<std::string, Member> children = {};
  std::string children_error = {};  // of an ApplicationSet whose Applications cannot be told
  SecretMask mask = {};
};

// "Application argocd/web".
std::string member_key(const Json& object);
// An empty report under the member's name.
ApplicationReport report_on(const Json& object);
// Whether the caller may `verb` it. The error does not name it.
Result<bool> caller_may(const Context& context, std::string_view verb, const Json& object);

// Each takes a workspace of its own, and may run beside others. They fail only if the whole preview must.
Result<MemberOutcome> visit_application(const FleetJob& job, Workspace& workspace, const Member& member);
// `owned` are the live Applications that name it as their owner.
Result<MemberOutcome> visit_application_set(const FleetJob& job, Workspace& workspace, const Member& member,
                                            const std::vector<SharedJson>& owned);

}  // namespace projectgate::diff
