#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/compare/secret_mask.h"
#include "base/json/document.h"
#include "diff/fetch/folders.h"
#include "diff/fetch/once.h"
#include "diff/fetch/repository.h"
#include "diff/render/kustomize_options.h"
#include "diff/render/variables.h"

namespace projectgate::diff {

// What the operator chose, and what the cluster says. Nothing here comes from a caller of the service.
struct RenderOptions {
  std::string cache;  // the folder of the clones
  // Set by the service, which acts for many: no local repositories, and none of this process's own credentials.
  bool shared = false;
  std::chrono::seconds time_limit{90};  // of one program
  std::vector<Document> plugins;
  KustomizeSettings kustomize;
  std::string kube_version;
  std::vector<std::string> api_versions;
  KnownRepositories known;
};

// A repository's files at one revision.
struct Checkout {
  fs::path root;
  std::string revision;                   // the commit, or the chart's version
  std::vector<std::string> remotes = {};  // of its submodules
};

// What a preview has fetched already. A revision is resolved once, so all renders see the same commit.
struct Fetched {
  Once<Result<std::string>> refs;  // as `git ls-remote` prints them
  Once<Result<std::string>> commits;
  Once<Result<std::vector<std::string>>> changed_paths;
  Once<Checkout> checkouts;
  Once<fs::path> dependencies;  // where a chart's built `charts` folder is kept, by the chart's folder
};

struct RevisionChange;

// The files and programs of one preview. Each thread needs its own: see fork().
class Workspace {
 public:
  static Result<Workspace> open(const RenderOptions& options);

  Workspace(Workspace&&) = default;
  ~Workspace();

  // One for another thread, with the same files and deadline. Any thread may call this.
  Workspace fork() const;

  const RenderOptions& options() const { return options_; }
  ScratchFolder& scratch();
  Fetched& fetched();
  // For a render that leaves files in the checkout. A fork gets a copy, which passes to another once it has ended.
  Checkout writable(Checkout checkout);

  // For renderers: PATH, and a home that is empty.
  Variables clean_environment() const;
  // For programs that download: the user's own or, if `shared`, the clean one with the proxy settings.
  Variables fetch_environment() const;

  // What the program printed. If it fails, the error is its own message, which some print on stdout.
  Result<std::string> run(std::vector<std::string> arguments, const fs::path& folder, const Variables& environment,
                          bool explains_on_stdout = false);
  // Fails once the preview as a whole has run for too long.
  Result<std::chrono::milliseconds> time_left() const;

  // Keeps the repository's credentials out of messages from now on.
  void conceal_credentials(const Repository& repository);

  SecretMask mask;                         // of the Secret values that plugins were given
  const RevisionChange* change = nullptr;  // what the proposed side is rendered with

 private:
  struct Shared;

  Workspace(const RenderOptions& options, std::shared_ptr<Shared> shared, bool is_fork);
  std::string readable(std::string message) const;

  const RenderOptions& options_;
  std::shared_ptr<Shared> shared_;
  bool is_fork_;
  std::map<fs::path, fs::path> copies_;  // by the original
};

constexpr std::chrono::minutes preview_time_limit{10};

}  // namespace projectgate::diff
