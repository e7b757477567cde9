#include "diff/fetch/git_checkout.h"

#include "base/text.h"
#include "diff/fetch/git_remote.h"
#include "diff/fetch/revision_change.h"

namespace projectgate::diff {
namespace {

constexpr int submodule_depth_limit = 5;

struct Submodule {
  std::string path;
  std::string url;
};

// `settings` is what `git config --list -z` makes of .gitmodules.
std::map<std::string, Submodule> read_submodules(std::string_view settings) {
  std::map<std::string, Submodule> by_name;
  for (const auto entry : split(settings, '\0')) {
    const auto key = entry.substr(0, entry.find('\n'));
    if (key.size() == entry.size()) continue;
    Submodule& submodule = by_name[std::string(key.substr(0, key.rfind('.')))];
    if (key.ends_with(".path")) submodule.path = entry.substr(key.size() + 1);
    if (key.ends_with(".url")) submodule.url = entry.substr(key.size() + 1);
  }
  return by_name;
}

std::string submodule_url(std::string parent, std::string_view url) {
  if (!url.starts_with("./") && !url.starts_with("../")) return std::string(url);
  if (parent.ends_with('/')) parent.pop_back();
  if (url.starts_with("./")) url.remove_prefix(2);
  char separator = '/';
  for (; url.starts_with("../"); url.remove_prefix(3)) {
    const auto last = parent.find_last_of("/:");
    if (last == std::string::npos) break;
    separator = parent[last];
    parent.resize(last);
  }
  return fmt::format("{}{}{}", parent, separator, url);
}

Repository submodule_repository(const Reach& reach, const Repository& parent, const std::string& url) {
  if (reach.is_new(url)) return split_user_info(url);
  Repository child = reach.repository(url);
  // Argo CD fetches submodules with their parent's credentials.
  const bool same_server =
      host_of(url) == host_of(parent.url) && url.starts_with("https:") == parent.url.starts_with("https:");
  if (child.settings.empty() && same_server) child.settings = parent.settings;
  return child;
}

// The user's own filters and line endings must not change what is rendered.
Variables work_tree_environment(Workspace& workspace, const CachedCommit& commit, const fs::path& folder) {
  Variables environment = workspace.clean_environment();
  environment["GIT_DIR"] = commit.clone;
  environment["GIT_WORK_TREE"] = folder;
  environment["GIT_INDEX_FILE"] = workspace.scratch().new_path();
  return environment;
}

Result<void> write_tree(Workspace& workspace, Reach& reach, const Repository& repository, const CachedCommit& commit,
                        const fs::path& folder, int depth, Checkout& checkout) {
  const Variables environment = work_tree_environment(workspace, commit, folder);
  fs::create_directories(folder);
  TRY(workspace.run({"git", "read-tree", "--reset", "-u", commit.id}, folder, environment));
  if (!fs::exists(fs::symlink_status(folder / ".gitmodules"))) return {};

  if (depth == submodule_depth_limit) return fail("submodules nest deeper than the limit of {}", depth);
  const auto settings = TRY(workspace.run(
      {"git", "config", "--no-includes", "--list", "-z", "--blob", commit.id + ":.gitmodules"}, folder, environment));
  const auto index = '\0' + TRY(workspace.run({"git", "ls-files", "--stage", "-z"}, folder, environment));
  for (const auto& [name, submodule] : read_submodules(settings)) {
    // A submodule's entry is "160000 <40 digits> 0<tab><path>".
    const auto end = index.find(fmt::format(" 0\t{}{}", submodule.path, '\0'));
    if (end == std::string::npos || end < 48 || index.substr(end - 48, 8) != '\0' + std::string("160000 ")) continue;
    const std::string url = submodule_url(repository.url, submodule.url);
    TRY(reach.admit(url));
    checkout.remotes.push_back(url);
    const Repository child = submodule_repository(reach, repository, url);
    const auto child_commit = TRY(fetch_commit(workspace, child, reach.project(), index.substr(end - 40, 40), ""));
    const auto child_folder = TRY(resolve_inside(folder, folder, submodule.path));
    TRY(write_tree(workspace, reach, child, child_commit, child_folder, depth + 1, checkout));
  }
  return {};
}

}  // namespace

Result<Checkout> check_out(Workspace& workspace, Reach& reach, const Json& source) {
  const Repository repository = reach.repository(text_at(source, {"repoURL"}));
  const bool moves = reach.change != nullptr && TRY(reach.change->moves(workspace, reach, source));
  const auto commit = TRY(fetch_commit(workspace, repository, reach.project(),
                                       moves ? reach.change->revision : text_at(source, {"targetRevision"}),
                                       moves ? "" : text_at(source, {"tagPrefix"})));
  const auto known = workspace.fetched().checkouts.hold(commit.clone / commit.id);
  if (known.value) {
    for (const auto& url : known.value->remotes) TRY(reach.admit(url));
    return *known.value;
  }
  Checkout checkout = {workspace.scratch().new_path(), commit.id};
  TRY(write_tree(workspace, reach, repository, commit, checkout.root, 0, checkout));
  TRY(check_links_stay_inside(checkout.root));
  return known.value.emplace(checkout);
}

Result<fs::path> check_out_folder(Workspace& workspace, const Repository& repository, const std::string& revision,
                                  const std::string& folder, const std::string& pathspec) try {
  const auto commit = TRY(fetch_commit(workspace, repository, "", revision, ""));
  fs::path root = workspace.scratch().new_path();
  const Variables environment = work_tree_environment(workspace, commit, root);
  fs::create_directories(root);
  if (TRY(workspace.run({"git", "ls-tree", "-d", commit.id, "--", folder}, root, environment)).empty()) {
    return fail("the repository has no folder {} at this revision; check the URL and the revision", folder);
  }
  TRY(workspace.run({"git", "restore", fmt::format("--source={}:{}", commit.id, folder), "--", pathspec}, root,
                    environment));
  TRY(check_links_stay_inside(root));
  return root;
} catch (const fs::filesystem_error& error) {
  return fail("cannot use {}: {}; check --cache-dir and TMPDIR", error.path1().string(), error.code().message());
}

}  // namespace projectgate::diff
