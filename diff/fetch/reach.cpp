#include "diff/fetch/reach.h"

namespace projectgate::diff {
namespace {

// `sourceRepos` names a Helm OCI repository without its scheme.
bool lists_repository(std::span<const std::string> source_repos, std::string_view url) {
  return permits_repository(source_repos, url) ||
         (url.starts_with("oci://") && permits_repository(source_repos, url.substr(6)));
}

}  // namespace

Reach::Reach(const RenderOptions& options, std::string project, std::vector<std::string> source_repos)
    : options_(options), project_(std::move(project)), source_repos_(std::move(source_repos)) {}

Result<void> Reach::admit(const std::string& url) {
  if (!frozen_) admitted_.insert(url);
  if (admitted_.contains(url)) return {};
  auto listed = source_repos_;
  std::erase(listed, "*");
  if (check_url(url) && lists_repository(listed, url)) {
    new_.insert(url);
    return {};
  }
  return fail(
      "{} is not used by the live Application, nor named in the sourceRepos of project {}; add it there, or preview "
      "with update access",
      json_quoted(split_user_info(url).url), project_);
}

bool Reach::admits_search(const std::string& search) {
  if (!frozen_) searches_.insert(search);
  return searches_.contains(search);
}

Repository Reach::repository(const std::string& url) const {
  const bool may_use = !options_.shared || (check_url(url) && lists_repository(source_repos_, url));
  return may_use ? options_.known.find(url, project_) : split_user_info(url);
}

}  // namespace projectgate::diff
