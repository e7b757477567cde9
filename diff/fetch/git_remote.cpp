#include "diff/fetch/git_remote.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "base/process/descriptor.h"
#include "base/text.h"
#include "diff/fetch/semver.h"

namespace projectgate::diff {
namespace {

// git runs both through a shell, so the values come from variables and are never part of the text.
// The variables name files: before version 5, kustomize copies any variable into a ConfigMap that asks for it.
constexpr const char* git_credential_helper = R"(!f() { cat "$REPOSITORY_LOGIN"; }; f)";
constexpr const char* git_ssh_command =
    R"(ssh -F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -i "$REPOSITORY_KEY" )"
    R"(-o UserKnownHostsFile="$REPOSITORY_HOSTS" -o StrictHostKeyChecking="$REPOSITORY_CHECK_HOST")";

void add_git_config(Variables& environment, const std::string& key, const std::string& value) {
  const auto index = std::strtoul(environment["GIT_CONFIG_COUNT"].c_str(), nullptr, 10);
  environment[fmt::format("GIT_CONFIG_KEY_{}", index)] = key;
  environment[fmt::format("GIT_CONFIG_VALUE_{}", index)] = value;
  environment["GIT_CONFIG_COUNT"] = std::to_string(index + 1);
}

Result<void> add_http_settings(Variables& environment, const Repository& repository, const std::string& authority,
                               ScratchFolder& files) {
  // Each setting is tied to the repository's host, so that neither a redirect nor a remote base takes it elsewhere.
  const std::string origin = repository.url.substr(0, repository.url.find('/', repository.url.find("://") + 3));
  std::string settings;
  const auto set = [&](std::string_view name, std::string_view value) {
    settings += fmt::format("[http {}]\n{} = {}\n", json_quoted(origin), name, json_quoted(trim(value)));
  };
  const std::string username = repository.setting("username");
  const std::string password = repository.setting("password");
  if (!username.empty() || !password.empty()) {
    environment["REPOSITORY_LOGIN"] = TRY(files.add_file(
        fmt::format("username={}\npassword={}\n", username.empty() ? "x-access-token" : trim(username), password)));
    // An empty helper drops the user's own, which would store the password.
    if (!password.empty()) add_git_config(environment, fmt::format("credential.{}.helper", origin), "");
    add_git_config(environment, fmt::format("credential.{}.helper", origin), git_credential_helper);
  }
  std::string header;
  if (repository.setting("forceHttpBasicAuth") == "true") header = "Basic " + base64_encode(username + ":" + password);
  if (const auto token = repository.setting("bearerToken"); !token.empty()) header = "Bearer " + token;
  if (!header.empty()) {
    set("extraHeader", "Authorization: " + header);
    set("followRedirects", "false");
  }
  if (const auto certificate = repository.setting("tlsClientCertData"); !certificate.empty()) {
    set("sslCert", TRY(files.add_file(certificate)));
    set("sslKey", TRY(files.add_file(repository.setting("tlsClientCertKey"))));
  }
  if (!authority.empty()) set("sslCAInfo", TRY(files.add_file(authority)));
  if (repository.setting("insecure") == "true") set("sslVerify", "false");
  if (const auto proxy = repository.setting("proxy"); !proxy.empty()) set("proxy", proxy);
  if (!settings.empty()) add_git_config(environment, "include.path", TRY(files.add_file(settings)));
  return {};
}

// Only ever gives an id that the server advertises, or the revision itself if that is one: git's own syntax, in which
// "HEAD:secrets" is a folder, never sees the caller's text.
Result<std::string> choose_commit(std::string_view advertised, const std::string& revision,
                                  const std::string& tag_prefix) {
  std::map<std::string, std::string> ids;
  std::vector<std::string> tags;
  const std::string tags_start = "refs/tags/" + tag_prefix;
  for (auto line : split(advertised, '\n')) {
    if (line.size() < 42 || line[40] != '\t' || !is_commit_id(line.substr(0, 40), 40)) continue;
    // The commit of an annotated tag follows the tag's own id.
    if (line.ends_with("^{}")) line.remove_suffix(3);
    const std::string ref(line.substr(41));
    ids[ref] = line.substr(0, 40);
    if (ref.starts_with(tags_start)) tags.push_back(ref.substr(tags_start.size()));
  }
  const auto highest = highest_in_range(revision, tags);
  for (const auto& ref : {highest ? tags_start + *highest : revision, "refs/heads/" + revision, tags_start + revision,
                          "refs/" + revision}) {
    if (const auto found = ids.find(ref); found != ids.end()) return found->second;
  }
  if (is_commit_id(revision, 7)) return revision;
  return fail("targetRevision {} is no branch, tag or commit of the repository", json_quoted(shortened(revision, 200)));
}

Result<Descriptor> lock_clone(const Workspace& workspace, const fs::path& clone) {
  if (fs::create_directories(clone.parent_path())) fs::permissions(clone.parent_path(), fs::perms::owner_all);
  Descriptor lock(::open((clone.string() + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600));
  while (!lock || flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) {
      return fail("cannot lock the cache {}: {}", clone.string(), std::generic_category().message(errno));
    }
    TRY(workspace.time_left());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return lock;
}

// The full id of a commit, fetched if need be. A ref under refs/fetched/ marks one whose files have all arrived.
Result<std::string> fetch_into(Workspace& workspace, const fs::path& clone, const std::string& url,
                               const std::string& id, const Variables& environment) {
  const auto git = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"git", "--git-dir=" + clone.string(), "-c", "gc.auto=0", "-c",
                                         "maintenance.auto=false", "-c", "core.hooksPath=/dev/null"});
    return workspace.run(std::move(arguments), {}, environment);
  };
  const auto commit_of = [&](const std::string& name) {
    return git({"rev-parse", "--verify", "--quiet", name + "^{commit}"}).map([](const std::string& line) {
      return std::string(trim(line));
    });
  };
  const Descriptor lock = TRY(lock_clone(workspace, clone));
  const std::string marker = "refs/fetched/" + id;
  if (auto known = commit_of(marker)) return known;

  TRY(git({"init", "--quiet", "--bare", "--template="}));
  // Left behind by a fetch that was killed.
  fs::remove(clone / "shallow.lock");
  if (id.size() == 40 &&
      git({"fetch", "--quiet", "--no-tags", "--depth=1", "--", url, fmt::format("+{}:{}", id, marker)})) {
    return commit_of(marker);
  }
  // The id is a short one, or the server gives out only whole branches.
  TRY(git({"fetch", "--quiet", "--prune", fs::exists(clone / "shallow") ? "--unshallow" : "--no-tags", "--", url,
           "+refs/heads/*:refs/remote/heads/*", "+refs/tags/*:refs/remote/tags/*"}));
  auto commit = commit_of(id);
  if (!commit) return fail("targetRevision {} is no branch, tag or commit of the repository", json_quoted(id));
  TRY(git({"update-ref", marker, *commit}));
  return commit;
}

std::string clone_key(const Workspace& workspace, const Repository& repository, const std::string& project) {
  // With the settings in the key, a project that loses its credentials also loses what they fetched.
  std::string key = repository.url;
  if (workspace.options().shared) {
    key += json_quoted(project);
    for (const auto& [name, value] : repository.settings) key += json_quoted(name) + json_quoted(value);
  }
  return key;
}

fs::path clone_of(const Workspace& workspace, const std::string& key) {
  return fs::absolute(workspace.options().cache) / "git" / sha256_hex(key);
}

const Result<std::string>& advertised_refs(Workspace& workspace, const Repository& repository, const std::string& key) {
  return workspace.fetched().refs.get(key, [&]() -> Result<std::string> {
    TRY(check_url(repository.url));
    ScratchFolder files = TRY(ScratchFolder::make());
    const Variables environment = TRY(git_environment(workspace, repository, files));
    return workspace.run(
        {"git", "--git-dir=" + clone_of(workspace, key).string(), "ls-remote", "--symref", "--", repository.url}, {},
        environment);
  });
}

}  // namespace

bool is_commit_id(std::string_view text, std::size_t least_digits) {
  return text.size() >= least_digits && text.size() <= 40 &&
         text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

Result<Variables> git_environment(Workspace& workspace, const Repository& repository, ScratchFolder& files) {
  if (!repository.setting("githubAppPrivateKey").empty()) {
    return fail("the Secret of {} holds a GitHub App's key, which is not supported; use a token or an SSH key",
                repository.url);
  }
  workspace.conceal_credentials(repository);
  const KnownRepositories& known = workspace.options().known;
  Variables environment = workspace.fetch_environment();
  if (repository.url.starts_with("https://") || repository.url.starts_with("http://")) {
    TRY(add_http_settings(environment, repository, known.authority_for(repository.url), files));
  } else if (workspace.options().shared) {
    environment["GIT_SSH_COMMAND"] = git_ssh_command;
    environment["REPOSITORY_KEY"] = TRY(files.add_file(repository.setting("sshPrivateKey") + "\n"));
    environment["REPOSITORY_HOSTS"] = TRY(files.add_file(known.ssh_known_hosts));
    environment["REPOSITORY_CHECK_HOST"] = repository.setting("insecure") == "true" ? "no" : "yes";
  }
  return environment;
}

Result<CachedCommit> fetch_commit(Workspace& workspace, const Repository& repository, const std::string& project,
                                  const std::string& revision, const std::string& tag_prefix) {
  TRY(check_url(repository.url));
  const std::string key = clone_key(workspace, repository, project);
  const fs::path clone = clone_of(workspace, key);
  const auto fetch = [&]() -> Result<std::string> {
    std::string wanted = revision;
    if (!is_commit_id(revision, 40)) {
      const std::string advertised = TRY(advertised_refs(workspace, repository, key));
      wanted = TRY(choose_commit(advertised, revision.empty() ? "HEAD" : revision, tag_prefix));
    }
    ScratchFolder files = TRY(ScratchFolder::make());
    return fetch_into(workspace, clone, repository.url, wanted, TRY(git_environment(workspace, repository, files)));
  };
  std::string id = TRY(workspace.fetched().commits.get(key + json_quoted(tag_prefix) + json_quoted(revision), fetch));
  return CachedCommit{clone, std::move(id)};
}

Result<std::string> full_ref(Workspace& workspace, const Repository& repository, const std::string& project,
                             const std::string& revision) {
  if (is_commit_id(revision, 40)) return revision;
  const auto& advertised = advertised_refs(workspace, repository, clone_key(workspace, repository, project));
  if (!advertised) return advertised;
  const std::string name = revision.empty() ? "HEAD" : revision;
  for (const std::string& ref : {name, "refs/heads/" + name, "refs/tags/" + name, "refs/" + name}) {
    const auto end = advertised->find(fmt::format("\t{}\n", ref));
    if (end == std::string::npos || has_text(ref, '\n')) continue;
    // A symbolic ref's first line is "ref: refs/heads/main<tab>HEAD".
    const auto start = advertised->rfind('\n', end) + 1;
    const std::string target = advertised->substr(start, end - start);
    return target.starts_with("ref: ") ? target.substr(5) : ref;
  }
  return is_commit_id(revision, 7) ? revision : "";
}

const Result<std::vector<std::string>>& changed_paths(Workspace& workspace, const std::string& before,
                                                      const CachedCommit& after) {
  return workspace.fetched().changed_paths.get(before + after.id, [&]() -> Result<std::vector<std::string>> {
    const std::string names =
        TRY(workspace.run({"git", "--git-dir=" + after.clone.string(), "diff-tree", "-r", "-z", "--name-only",
                           "--no-renames", "--ignore-submodules=none", before, after.id},
                          {}, workspace.clean_environment()));
    std::vector<std::string> paths;
    for (const auto name : split(names, '\0')) {
      if (!name.empty()) paths.emplace_back(name);
    }
    return paths;
  });
}

}  // namespace projectgate::diff
