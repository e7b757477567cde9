#pragma once

#include "diff/fetch/reach.h"
#include "diff/workspace.h"

namespace projectgate::diff {

// The files of a source's repoURL at its targetRevision, submodules included. One preview's renders share them.
Result<Checkout> check_out(Workspace& workspace, Reach& reach, const Json& source);

}  // namespace projectgate::diff
