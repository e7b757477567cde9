#include "diff/fetch/revision_change.h"

#include "base/text.h"
#include "diff/fetch/git_remote.h"

namespace projectgate::diff {
namespace {

std::string comparable_url(const std::string& url) {
  std::string bare = split_user_info(std::string(trim(url))).url;
  while (bare.ends_with('/')) bare.pop_back();
  return normalized_url(bare);
}

}  // namespace

bool RevisionChange::is_of(const std::string& url) const {
  return comparable_url(url) == comparable_url(repository);
}

Result<bool> RevisionChange::moves(Workspace& workspace, const Reach& reach, const Json& source) const {
  const std::string url = text_at(source, {"repoURL"});
  if (!is_of(url)) return false;
  const Repository remote = reach.repository(url);
  const std::string followed = TRY(full_ref(workspace, remote, reach.project(), text_at(source, {"targetRevision"})));
  const std::string wanted = TRY(full_ref(workspace, remote, reach.project(), base));
  return !followed.empty() && followed == wanted;
}

Result<std::string> RevisionChange::why_unknown(Workspace& workspace, const Reach& reach, const Json& source) const {
  const Repository remote = reach.repository(text_at(source, {"repoURL"}));
  for (const auto& [flag, name] : {std::pair("--revision", revision), std::pair("--base", base)}) {
    if (!TRY(full_ref(workspace, remote, reach.project(), name)).empty()) continue;
    if (name.empty()) return "the repository has no default branch; give --base";
    return fmt::format("{}: {} is no branch, tag or commit of the repository", flag, json_quoted(shortened(name, 200)));
  }
  return "";
}

}  // namespace projectgate::diff
