#pragma once

#include <string>

#include "diff/fetch/reach.h"
#include "diff/workspace.h"

namespace projectgate::diff {

// A pull request: what reads `base` of the repository is to read `revision`. Its URL is only ever compared: what is
// fetched is an Application's own spelling of it, with the credentials of that Application's project.
struct RevisionChange {
  std::string repository;
  std::string revision;
  std::string base = {};  // "" is the default branch

  bool is_of(const std::string& url) const;
  // Whether `source` is of the repository, and names the base in any spelling.
  Result<bool> moves(Workspace& workspace, const Reach& reach, const Json& source) const;
  // "", or which of `revision` and `base` the repository lacks. For a source that is_of() it.
  Result<std::string> why_unknown(Workspace& workspace, const Reach& reach, const Json& source) const;
};

}  // namespace projectgate::diff
