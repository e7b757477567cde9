#pragma once

#include <set>
#include <string>
#include <vector>

#include "diff/workspace.h"

namespace projectgate::diff {

// Which servers one render may fetch from, and with which credentials.
//
// A repository's files name further servers: submodules, chart dependencies, remote bases. Whoever chooses the revision
// may have written those files, so a caller without update access is held to the servers that are in use already.
class Reach {
 public:
  Reach(const RenderOptions& options, std::string project, std::vector<std::string> source_repos);

  // From now on, admits only what has been admitted so far and what `sourceRepos` lists by more than a bare `*`.
  void freeze() { frozen_ = true; }
  Result<void> admit(const std::string& url);
  // A remote that was admitted only for being listed must be fetched without credentials: the caller chose it.
  bool is_new(const std::string& url) const { return new_.contains(url); }
  bool has_new() const { return !new_.empty(); }

  // For a generator that its parameters point somewhere. Until freeze() it notes `search`; then, whether it did.
  bool admits_search(const std::string& search);

  // Has credentials only if the project may use the repository.
  Repository repository(const std::string& url) const;
  const std::string& project() const { return project_; }

  // If set, a source that follows its base is checked out at its revision.
  const RevisionChange* change = nullptr;

 private:
  const RenderOptions& options_;
  std::string project_;
  std::vector<std::string> source_repos_;
  std::set<std::string> admitted_;
  std::set<std::string> new_;
  std::set<std::string> searches_;
  bool frozen_ = false;
};

}  // namespace projectgate::diff
