#pragma once

#include <map>

#include "diff/application_preview.h"
#include "diff/fetch/revision_change.h"
#include "diff/preview.h"

// Previews that cover many Applications. See report_json() for what they give.
namespace projectgate::diff {

struct RepositoryProposal {
  RevisionChange change;
  int depth = default_depth;
  bool skips = true;  // the Applications that the change cannot have touched
};

// An Application that fails is in the report, with its error. One that the caller may not see leaves no trace.
kube::ApiResult<Json> preview_repository(const Context& context, const RepositoryProposal& proposal);

// What preview() does with an ApplicationSet.
kube::ApiResult<Json> preview_application_set(const Context& context, const Proposal& proposal);

// The Applications of the ApplicationSets that a parent changes, and `depth` levels of their children.
Result<std::vector<ApplicationReport>> preview_rendered_sets(const Context& context, const Workspace& workspace,
                                                             const std::map<std::string, ChildApplication>& sets,
                                                             int depth);

}  // namespace projectgate::diff
