#pragma once

#include <string>

#include "diff/workspace.h"

namespace projectgate::diff {

// The environment in which git reaches `repository`. Keys and certificates are written to `files`.
Result<Variables> git_environment(Workspace& workspace, const Repository& repository, ScratchFolder& files);

bool is_commit_id(std::string_view text, std::size_t least_digits);

// A commit in a cached bare repository.
struct CachedCommit {
  fs::path clone;
  std::string id;
};

// Fetches a branch, a tag, a full ref, a commit id or the highest tag in a range. Projects share no clones.
Result<CachedCommit> fetch_commit(Workspace& workspace, const Repository& repository, const std::string& project,
                                  const std::string& revision, const std::string& tag_prefix);

// The one spelling of a branch or tag, such as refs/heads/main for HEAD. A commit id stays; all else gives "".
Result<std::string> full_ref(Workspace& workspace, const Repository& repository, const std::string& project,
                             const std::string& revision);

// The files that differ between two commits of one clone.
const Result<std::vector<std::string>>& changed_paths(Workspace& workspace, const std::string& before,
                                                      const CachedCommit& after);

}  // namespace projectgate::diff
