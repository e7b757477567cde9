#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Folders, and staying inside them. These throw std::filesystem::filesystem_error if the disk fails.
namespace projectgate::diff {

namespace fs = std::filesystem;

// A folder with a random name that only we can enter, removed on destruction.
class ScratchFolder {
 public:
  static Result<ScratchFolder> make();
  ScratchFolder(ScratchFolder&& other) noexcept;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }
  // A path in it that has not been given out before.
  fs::path new_path();
  // The path of a new private file.
  Result<std::string> add_file(std::string_view bytes);

 private:
  explicit ScratchFolder(fs::path path) : path_(std::move(path)) {}

  fs::path path_;
  std::atomic<int> paths_given_ = 0;
};

// Where `path` leads from `folder`, links followed; it need not exist. Fails if that is outside `root`.
Result<fs::path> resolve_inside(const fs::path& root, const fs::path& folder, const std::string& path);

// Like Argo CD, refuses a whole checkout if any link in it leads out.
Result<void> check_links_stay_inside(const fs::path& root);

// The files in `folder`, relative to it and in the order of Go's filepath.Walk. Links to folders are not followed.
std::vector<std::string> files_in(const fs::path& folder, bool recursive);
// Those at any depth that match a glob in which `**/` stands for any number of folders.
std::vector<std::string> files_matching(const fs::path& folder, const std::string& pattern);

}  // namespace projectgate::diff
