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

struct Workspace::Shared {
  explicit Shared(ScratchFolder folder) : scratch(std::move(folder)) {}

  ScratchFolder scratch;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + preview_time_limit;
  Fetched fetched;
  std::mutex mutex;  // for the rest
  std::set<std::string> credentials;
  std::multimap<fs::path, fs::path> idle_copies;
};

Workspace::Workspace(const RenderOptions& options, std::shared_ptr<Shared> shared, bool is_fork)
    : options_(options), shared_(std::move(shared)), is_fork_(is_fork) {}

Workspace::~Workspace() {
  if (!shared_) return;
  const std::lock_guard lock(shared_->mutex);
  shared_->idle_copies.merge(copies_);
}

Workspace Workspace::fork() const {
  return {options_, shared_, true};
}

ScratchFolder& Workspace::scratch() {
  return shared_->scratch;
}

Fetched& Workspace::fetched() {
  return shared_->fetched;
}

Checkout Workspace::writable(Checkout checkout) {
  if (!is_fork_) return checkout;
  if (!copies_.contains(checkout.root)) {
    const std::lock_guard lock(shared_->mutex);
    copies_.insert(shared_->idle_copies.extract(checkout.root));
  }
  if (!copies_.contains(checkout.root)) {
    const fs::path copy = scratch().new_path();
    fs::copy(checkout.root, copy, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    copies_[checkout.root] = copy;
  }
  checkout.root = copies_.at(checkout.root);
  return checkout;
}

Result<Workspace> Workspace::open(const RenderOptions& options) {
  Workspace workspace(options, std::make_shared<Shared>(TRY(ScratchFolder::make())), false);
  std::error_code error;
  if (!fs::create_directory(workspace.scratch().path() / "home", error)) {
    return fail("cannot write in {}: {}", workspace.scratch().path().string(), error.message());
  }
  return workspace;
}

Variables Workspace::clean_environment() const {
  const std::string home = shared_->scratch.path() / "home";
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
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(shared_->deadline - std::chrono::steady_clock::now());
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
  const std::lock_guard lock(shared_->mutex);
  shared_->credentials.insert({password, repository.setting("bearerToken")});
  if (!password.empty()) shared_->credentials.insert(base64_encode(repository.setting("username") + ":" + password));
  shared_->credentials.erase("");
}

std::string Workspace::readable(std::string message) const {
  constexpr std::string_view stars = "********";
  const std::lock_guard lock(shared_->mutex);
  for (const auto& credential : shared_->credentials) {
    for (auto at = message.find(credential); at != std::string::npos;
         at = message.find(credential, at + stars.size())) {
      message.replace(at, credential.size(), stars);
    }
  }
  const std::string prefix = shared_->scratch.path() / "";
  for (auto at = message.find(prefix); at != std::string::npos; at = message.find(prefix, at)) {
    message.replace(at, message.find_first_not_of("0123456789", at + prefix.size()) - at, ".");
  }
  return std::string(trim(message));
}

}  // namespace projectgate::diff
