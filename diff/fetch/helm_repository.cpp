#include "diff/fetch/helm_repository.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "diff/application_fields.h"

namespace projectgate::diff {
namespace {

// Helm's configuration for one download. Credentials are in private files, which last no longer than that.
class HelmDownload {
 public:
  HelmDownload(Workspace& workspace, ScratchFolder files) : workspace_(workspace), files_(std::move(files)) {}

  Result<void> add(const Repository& repository, const std::string& name, bool pass_credentials) {
    workspace_.conceal_credentials(repository);
    Json entry = {{"name", name},
                  {"url", repository.url},
                  {"username", repository.setting("username")},
                  {"password", repository.setting("password")},
                  {"insecure_skip_tls_verify", repository.setting("insecure") == "true"},
                  {"pass_credentials_all", pass_credentials}};
    if (const auto authority = workspace_.options().known.authority_for(repository.url); !authority.empty()) {
      entry["caFile"] = TRY(files_.add_file(authority));
    }
    if (const auto certificate = repository.setting("tlsClientCertData"); !certificate.empty()) {
      entry["certFile"] = TRY(files_.add_file(certificate));
      entry["keyFile"] = TRY(files_.add_file(repository.setting("tlsClientCertKey")));
    }
    if (repository.url.starts_with("oci://")) {
      add_registry(repository, entry);
    } else {
      repositories_.push_back(std::move(entry));
    }
    return {};
  }

  Result<void> run(std::vector<std::string> arguments, const fs::path& folder) {
    Variables environment = workspace_.fetch_environment();
    environment["HELM_REPOSITORY_CACHE"] = files_.new_path();
    environment["HELM_REPOSITORY_CONFIG"] = TRY(files_.add_file(to_text({{"repositories", repositories_}})));
    if (!logins_.empty()) environment["HELM_REGISTRY_CONFIG"] = TRY(files_.add_file(to_text({{"auths", logins_}})));
    if (!repositories_.empty()) TRY(workspace_.run({"helm", "repo", "update"}, folder, environment, true));
    arguments.insert(std::ranges::find(arguments, "--"), registry_flags_.begin(), registry_flags_.end());
    TRY(workspace_.run(std::move(arguments), folder, environment));
    return {};
  }

 private:
  void add_registry(const Repository& repository, const Json& entry) {
    if (const auto password = repository.setting("password"); !password.empty()) {
      logins_[host_of(repository.url)]["auth"] = base64_encode(repository.setting("username") + ":" + password);
    }
    if (repository.setting("insecureOCIForceHttp") == "true") registry_flags_.emplace_back("--plain-http");
    if (repository.setting("insecure") == "true") registry_flags_.emplace_back("--insecure-skip-tls-verify");
    for (const std::string kind : {"ca", "cert", "key"}) {
      const std::string file = text_at(entry, {kind + "File"});
      if (!file.empty()) registry_flags_.push_back(fmt::format("--{}-file={}", kind, file));
    }
  }

  Workspace& workspace_;
  ScratchFolder files_;
  Json repositories_ = Json::array();
  Json logins_ = Json::object();
  std::vector<std::string> registry_flags_;
};

Result<Json> read_optional_yaml(const fs::path& file, const std::string& name) {
  if (!fs::is_regular_file(file)) return Json();
  return parse_yaml(TRY(read_file(file)), name);
}

// The URL behind "@name" or "alias:name".
Result<std::string> aliased_url(const KnownRepositories& known, const std::string& project, const std::string& name) {
  for (const auto& repository : known.repositories) {
    const std::string scope = repository.setting("project");
    if (repository.setting("name") == name && (scope.empty() || scope == project)) return repository.url;
  }
  return fail("a dependency of the chart names the repository {}, which is not configured", json_quoted(name));
}

}  // namespace

bool is_packaged_chart(const Json& source) {
  return !text_at(source, {"chart"}).empty() || text_at(source, {"repoURL"}).starts_with("oci://");
}

Result<Checkout> pull_chart(Workspace& workspace, Reach& reach, const Json& source) {
  const std::string url = text_at(source, {"repoURL"});
  const std::string chart = text_at(source, {"chart"});
  const std::string version = text_at(source, {"targetRevision"});
  TRY(check_url(url + "/" + chart));
  // In a registry, the version becomes part of the address.
  if (version.find_first_of("/:@\\%?#") != std::string::npos) {
    return fail("targetRevision {} is not a chart's version or a range of versions", json_quoted(version));
  }
  const std::string key = to_text({reach.project(), url, chart, version});
  const auto known = workspace.fetched().checkouts.hold(key);
  if (known.value) return *known.value;

  Repository repository = reach.repository(url);
  if (!has_text(url, "://")) repository.url = "oci://" + repository.url;
  std::string reference = repository.url.starts_with("oci://") ? repository.url : "source";
  if (!chart.empty()) reference += (reference.ends_with('/') ? "" : "/") + chart;
  const fs::path folder = workspace.scratch().new_path();
  fs::create_directory(folder);
  HelmDownload download(workspace, TRY(ScratchFolder::make()));
  TRY(download.add(repository, "source", true_at(source, {"helm", "passCredentials"})));
  TRY(download.run({"helm", "pull", "--untar", "--version=" + version, "--", reference}, folder));

  for (const auto& entry : fs::directory_iterator(folder)) {
    if (!fs::exists(entry.path() / "Chart.yaml")) continue;
    TRY(check_links_stay_inside(entry));
    const Json metadata = TRY(read_optional_yaml(entry.path() / "Chart.yaml", "Chart.yaml"));
    return known.value.emplace(Checkout{entry, text_at(metadata, {"version"})});
  }
  return fail("{} holds no Chart.yaml", reference);
}

Result<std::set<std::string>> declared_repositories(const fs::path& folder) {
  std::set<std::string> repositories;
  for (const char* name : {"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}) {
    const Json file = TRY(read_optional_yaml(folder / name, name));
    // Helm reads these keys in any letter case.
    for (const auto& [key, dependencies] : members_of(file)) {
      if (folded_key(key) != "dependencies") continue;
      for (const Json& dependency : items_at(dependencies, {})) {
        for (const auto& [field, value] : members_of(dependency)) {
          if (folded_key(field) == "repository") repositories.insert(text_at(value, {}));
        }
      }
    }
  }
  repositories.erase("");
  return repositories;
}

Result<std::vector<std::string>> dependency_repositories(const fs::path& root, const fs::path& folder) {
  std::vector<std::string> remotes;
  for (const std::string& repository : TRY(declared_repositories(folder))) {
    if (repository.starts_with("file://")) {
      TRY(resolve_inside(root, folder, repository.substr(7)));
    } else {
      remotes.push_back(repository);
    }
  }
  return remotes;
}

Result<void> build_dependencies(Workspace& workspace, Reach& reach, const fs::path& folder,
                                std::span<const std::string> repositories) {
  HelmDownload download(workspace, TRY(ScratchFolder::make()));
  for (std::string url : repositories) {
    const bool anonymous = reach.is_new(url);
    std::string name = sha256_hex(url);
    if (url.starts_with('@') || url.starts_with("alias:")) {
      name = url.substr(url.starts_with('@') ? 1 : 6);
      url = TRY(aliased_url(workspace.options().known, reach.project(), name));
    }
    TRY(download.add(anonymous ? split_user_info(url) : reach.repository(url), name, false));
  }
  return download.run({"helm", "dependency", "build", "--skip-refresh"}, folder);
}

Result<std::vector<Repository>> read_own_helm_repositories() {
  const std::pair<const char*, const char*> places[] = {{"HELM_REPOSITORY_CONFIG", ""},
                                                        {"HELM_CONFIG_HOME", "/repositories.yaml"},
                                                        {"XDG_CONFIG_HOME", "/helm/repositories.yaml"},
                                                        {"HOME", "/.config/helm/repositories.yaml"}};
  std::vector<Repository> repositories;
  for (const auto& [variable, rest] : places) {
    if (std::getenv(variable) == nullptr) continue;
    const std::string path = std::getenv(variable) + std::string(rest);
    if (std::error_code unreadable; !fs::exists(path, unreadable)) break;
    const Json file = TRY(read_optional_yaml(path, path));
    for (const auto& entry : items_at(file, {"repositories"})) {
      Repository& repository = repositories.emplace_back(Repository{text_at(entry, {"url"})});
      for (const char* key : {"name", "username", "password"}) repository.settings[key] = text_at(entry, {key});
    }
    break;
  }
  return repositories;
}

}  // namespace projectgate::diff
