#include "diff/fetch/folders.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "base/files.h"
#include "base/json/json.h"
#include "base/ranges.h"
#include "policy/model/glob.h"

namespace projectgate::diff {
namespace {

bool lies_in(const fs::path& root, const fs::path& path) {
  return std::mismatch(root.begin(), root.end(), path.begin(), path.end()).first == root.end();
}

}  // namespace

Result<ScratchFolder> ScratchFolder::make() {
  std::error_code error;
  const fs::path parent = fs::canonical(fs::temp_directory_path(error), error);
  if (error) return fail("there is no temporary folder: {}; set TMPDIR", error.message());
  std::string name = parent / "projectgate-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    return fail("cannot make a folder in {}: {}; set TMPDIR", parent.string(), std::generic_category().message(errno));
  }
  return ScratchFolder(name);
}

ScratchFolder::ScratchFolder(ScratchFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})), paths_given_(other.paths_given_.load()) {}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::new_path() {
  return path_ / std::to_string(++paths_given_);
}

Result<std::string> ScratchFolder::add_file(std::string_view bytes) {
  std::string file = new_path();
  TRY(write_file(file, bytes, 0600));
  return file;
}

Result<fs::path> resolve_inside(const fs::path& root, const fs::path& folder, const std::string& path) {
  const fs::path joined = folder / path;
  // The spelling is checked first, so that nothing outside is even looked at.
  if (!has_text(path, '\0') && lies_in(root, joined.lexically_normal())) {
    // Programs differ on whether ".." comes before or after a link, so both readings must stay inside.
    std::error_code physical_error;
    std::error_code lexical_error;
    const fs::path physical = fs::weakly_canonical(joined, physical_error);
    fs::path lexical = fs::weakly_canonical(joined.lexically_normal(), lexical_error);
    if (!physical_error && !lexical_error && lies_in(root, physical) && lies_in(root, lexical)) return lexical;
  }
  return fail("{} does not stay inside the repository", json_quoted(path));
}

Result<void> check_links_stay_inside(const fs::path& root) {
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) continue;
    const fs::path target = fs::read_symlink(entry);
    if (target.is_absolute() || !resolve_inside(root, entry.path().parent_path(), target)) {
      return fail("the symlink {} does not stay inside the repository; remove it",
                  json_quoted(entry.path().lexically_relative(root).string()));
    }
  }
  return {};
}

std::vector<std::string> files_in(const fs::path& folder, bool recursive) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    if (!recursive) entry.disable_recursion_pending();
    if (entry->is_regular_file()) files.push_back(entry->path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return {files.begin(), files.end()};
}

std::vector<std::string> files_matching(const fs::path& folder, const std::string& pattern) {
  std::string glob = fs::path(pattern).lexically_normal();
  constexpr std::string_view any_folders = "{**/,}";
  for (auto at = glob.find("**/"); at != std::string::npos; at = glob.find("**/", at + any_folders.size())) {
    glob.replace(at, 3, any_folders);
  }
  auto files = files_in(folder, true);
  std::erase_if(files, [&](const std::string& file) { return !destination_glob_matches(glob, file, '/'); });
  return files;
}

}  // namespace projectgate::diff
