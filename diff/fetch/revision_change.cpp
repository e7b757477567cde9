#include "diff/fetch/revision_change.h"

#include "base/text.h"
#include "diff/fetch/git_remote.h"

namespace projectgate::diff {
namespace {

struct RepositoryAddress {
  std::string host;
  std::optional<std::string> web_port;  // none for SSH, whose port says nothing of which web server it is
  std::string path;
};

RepositoryAddress address_of(const std::string& url) {
  std::string bare = lower_case(trim(url));
  while (bare.ends_with('/')) bare.pop_back();
  std::string rest = normalized_url(bare);
  if (const auto scheme = rest.find("://"); scheme != std::string::npos) rest.erase(0, scheme + 3);
  const std::string host = host_of(bare);
  const std::size_t colon = host.ends_with(']') ? host.size() : std::min(host.rfind(':'), host.size());
  return {host.substr(0, colon), bare.starts_with("http") ? std::optional(host.substr(colon)) : std::nullopt,
          rest.substr(std::min(rest.find('/'), rest.size()))};
}

}  // namespace

// As for Argo CD's webhook, a repository is the same over SSH and over HTTPS.
bool RevisionChange::is_of(const std::string& url) const {
  const RepositoryAddress theirs = address_of(url);
  const RepositoryAddress ours = address_of(repository);
  return theirs.host == ours.host && theirs.path == ours.path &&
         (!theirs.web_port || !ours.web_port || theirs.web_port == ours.web_port);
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
