#include "diff/workspace.h"

#include <algorithm>

#include "base/process/process.h"
#include "base/text.h"

namespace projectgate::diff {
namespace {

void inherit(Variables& environment, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) environment.emplace(name, value);
  }
}

}  // namespace

Workspace::Workspace(const RenderOptions& options, ScratchFolder scratch)
    : options_(options),
      scratch_(std::move(scratch)),
      deadline_(std::chrono::steady_clock::now() + preview_time_limit) {}

Result<Workspace> Workspace::open(const RenderOptions& options) {
  Workspace workspace(options, TRY(ScratchFolder::make()));
  std::error_code error;
  if (!fs::create_directory(workspace.scratch_.path() / "home", error)) {
    return fail("cannot write in {}: {}", workspace.scratch_.path().string(), error.message());
  }
  return workspace;
}

Variables Workspace::clean_environment() const {
  const std::string home = scratch_.path() / "home";
  Variables environment = {{"HOME", home}, {"TMPDIR", home}, {"GIT_CONFIG_NOSYSTEM", "1"}};
  inherit(environment, {"PATH"});
  return environment;
}

Variables Workspace::fetch_environment() const {
  Variables environment = options_.shared ? clean_environment() : by_name(current_environment());
  inherit(environment, {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
                        "SSL_CERT_FILE", "SSL_CERT_DIR"});
  // In a git hook, these point at the user's own repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  environment["GIT_TERMINAL_PROMPT"] = "0";
  // On the service, a local repository could only be another project's clone.
  environment["GIT_ALLOW_PROTOCOL"] = options_.shared ? "https:http:ssh:git" : "https:http:ssh:git:file";
  return environment;
}

Result<std::chrono::milliseconds> Workspace::time_left() const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  if (left.count() <= 0) return fail("the preview passed its limit of {} minutes", preview_time_limit.count());
  return left;
}

Result<std::string> Workspace::run(std::vector<std::string> arguments, const fs::path& folder,
                                   const Variables& environment, bool explains_on_stdout) {
  const auto left = TRY(time_left());
  ProcessSpec spec = {.arguments = std::move(arguments),
                      .directory = folder,
                      .time_limit = std::min<std::chrono::milliseconds>(options_.time_limit, left)};
  for (const auto& [name, value] : environment) spec.environment.push_back(fmt::format("{}={}", name, value));
  auto output = TRY(run_process(spec));
  if (output.exit_code == 0) return std::move(output.out);
  return fail("{} failed with exit code {}: {}", spec.arguments.front(), output.exit_code,
              readable((explains_on_stdout ? output.out : "") + output.err));
}

void Workspace::conceal_credentials(const Repository& repository) {
  const std::string password = repository.setting("password");
  credentials_.insert({password, repository.setting("bearerToken")});
  if (!password.empty()) credentials_.insert(base64_encode(repository.setting("username") + ":" + password));
  credentials_.erase("");
}

std::string Workspace::readable(std::string message) const {
  constexpr std::string_view stars = "********";
  for (const auto& credential : credentials_) {
    for (auto at = message.find(credential); at != std::string::npos;
         at = message.find(credential, at + stars.size())) {
      message.replace(at, credential.size(), stars);
    }
  }
  const std::string prefix = scratch_.path() / "";
  for (auto at = message.find(prefix); at != std::string::npos; at = message.find(prefix, at)) {
    message.replace(at, message.find_first_not_of("0123456789", at + prefix.size()) - at, ".");
  }
  return std::string(trim(message));
}

}  // namespace projectgate::diff
