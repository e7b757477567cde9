#pragma once

#include "diff/fetch/reach.h"
#include "diff/workspace.h"

namespace projectgate::diff {

// The files of a source's repoURL at its targetRevision, submodules included. One preview's renders share them.
Result<Checkout> check_out(Workspace& workspace, Reach& reach, const Json& source);

// The files in one folder of a repository that match `pathspec`, such as "*.lua". Links elsewhere do not matter.
Result<fs::path> check_out_folder(Workspace& workspace, const Repository& repository, const std::string& revision,
                                  const std::string& folder, const std::string& pathspec);

}  // namespace projectgate::diff
