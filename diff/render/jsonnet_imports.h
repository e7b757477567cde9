#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "diff/fetch/folders.h"

// Finds what Jsonnet could import, before it runs: the program itself opens any file on the disk.
// That is possible because the language allows only a string literal after `import`, `importstr` and `importbin`.
namespace projectgate::diff {

struct JsonnetImport {
  std::string path;
  bool is_code = false;  // `import`, so the file may have imports of its own
  int line = 1;
};

// Never misses one. From the first text block on, it also counts what only looks like one, in a comment or a string.
Result<std::vector<JsonnetImport>> find_imports(std::string_view code, const std::string& name);

// Follows imports from file to file, and fails for one that could leave `root`.
class ImportWalk {
 public:
  // `search_path` is as Jsonnet takes it: the last folder is tried first.
  ImportWalk(fs::path root, std::vector<fs::path> search_path)
      : root_(std::move(root)), search_path_(std::move(search_path)) {}

  Result<void> add_file(const fs::path& file);
  // For code that is in no file, and whose imports start from `folder`.
  Result<void> add_code(std::string_view code, const std::string& name, const fs::path& folder);

  // Every path that Jsonnet could try, as it is spelt.
  const std::set<fs::path>& tried() const { return tried_; }
  // The files that it would find, from the root and with links followed.
  const std::set<fs::path>& found() const { return found_; }

 private:
  Result<void> follow_pending();
  Result<void> scan(std::string_view code, const std::string& name, const fs::path& folder);
  Result<void> look_up(const JsonnetImport& import, const fs::path& folder);
  Result<fs::path> resolve(const fs::path& folder, const std::string& path) const;

  fs::path root_;
  std::vector<fs::path> search_path_;
  std::vector<fs::path> pending_;
  std::set<fs::path> scanned_;
  std::set<fs::path> tried_;
  std::set<fs::path> found_;
  std::size_t imports_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace projectgate::diff
