#pragma once

#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/compare/secret_mask.h"
#include "base/json/document.h"
#include "diff/fetch/folders.h"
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

// The files and programs of one preview.
class Workspace {
 public:
  static Result<Workspace> open(const RenderOptions& options);

  const RenderOptions& options() const { return options_; }
  ScratchFolder& scratch() { return scratch_; }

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

  SecretMask mask;  // of the Secret values that plugins were given

  // What this preview has fetched already. A revision is resolved once, so both sides see the same commit.
  std::map<std::string, std::string> revisions;
  std::map<std::string, Checkout> checkouts;

 private:
  Workspace(const RenderOptions& options, ScratchFolder scratch);
  std::string readable(std::string message) const;

  const RenderOptions& options_;
  ScratchFolder scratch_;
  std::chrono::steady_clock::time_point deadline_;
  std::set<std::string> credentials_;
};

constexpr std::chrono::minutes preview_time_limit{10};

}  // namespace projectgate::diff
