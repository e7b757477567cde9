#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace projectgate::diff {

// A git or Helm repository, and how to get into it.
struct Repository {
  std::string url;
  // Keyed as in Argo CD's repository Secrets: username, password, sshPrivateKey, project...
  std::map<std::string, std::string, std::less<>> settings = {};

  std::string setting(std::string_view key) const;
};

// What Argo CD's namespace says about repositories.
struct KnownRepositories {
  std::vector<Repository> repositories;
  std::vector<Repository> templates;  // for every URL that starts with theirs
  std::string ssh_known_hosts;
  std::map<std::string, std::string> authorities;  // PEM, by host name

  // The settings that `project` has for `url`. Never those of a repository that is scoped to another project.
  Repository find(const std::string& url, const std::string& project) const;
  std::string authority_for(std::string_view url) const;
};

// The spelling in which Argo CD compares URLs.
std::string normalized_url(std::string_view url);
// "host" or "host:port".
std::string host_of(std::string_view url);
// `url`, with a user name and password in it moved to the settings, and so kept out of arguments and messages.
Repository split_user_info(const std::string& url);
// Refuses a URL that would match `sourceRepos` as one repository and be fetched as another.
Result<void> check_url(const std::string& url);

// Argo CD's verdict on a URL, given an AppProject's `sourceRepos`.
bool permits_repository(std::span<const std::string> source_repos, std::string_view url);

}  // namespace projectgate::diff
