#pragma once

#include "diff/context.h"
#include "diff/fetch/revision_change.h"

// What can be told of a live Application without rendering it. In doubt, and after any error, both say yes.
namespace projectgate::diff {

// Whether it could render otherwise after the change.
bool may_be_touched(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                    const RevisionChange& change);

// Whether Applications or ApplicationSets could be among its manifests.
bool may_be_parent(const Context& context, Workspace& workspace, Reach& reach, const Json& application,
                   const RevisionChange& change);

}  // namespace projectgate::diff
