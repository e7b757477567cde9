#include "diff/render/jsonnet_imports.h"

#include <algorithm>
#include <optional>

#include "base/files.h"
#include "base/json/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace projectgate::diff {
namespace {

constexpr std::size_t import_count_limit = 50'000;
constexpr std::size_t jsonnet_size_limit = 64 * limits::mib;
// From the keyword to the end of its path. It keeps the scan linear.
constexpr std::size_t import_length_limit = 4096;

// Each length is that of what `text` starts with: 0 if it is something else, and all of `text` if it does not end.
std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

std::size_t comment_length(std::string_view text) {
  if (text.starts_with('#') || text.starts_with("//")) return length_through(text, "\n", 1);
  return text.starts_with("/*") ? length_through(text, "*/", 2) : 0;
}

std::size_t string_length(std::string_view text) {
  const bool is_verbatim = text.starts_with('@');
  const std::size_t open = is_verbatim ? 1 : 0;
  if (text.size() <= open || (text[open] != '"' && text[open] != '\'')) return 0;
  const char quote = text[open];
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    const bool is_doubled = text[at] == quote && at + 1 < text.size() && text[at + 1] == quote;
    if (is_verbatim ? is_doubled : text[at] == '\\') {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return text.size();
}

std::size_t word_length(std::string_view text) {
  const auto in_word = [](unsigned char letter) { return is_alphanumeric(letter) || letter == '_'; };
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) != 0) return 0;
  return static_cast<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
}

// The path in what follows a keyword. Nothing if no literal does, which Jsonnet itself refuses.
Result<std::optional<std::string>> imported_path(std::string_view rest) {
  const bool is_cut = rest.size() > import_length_limit;
  rest = rest.substr(0, import_length_limit);
  while (!rest.empty() && (comment_length(rest) > 0 || has_text(" \t\r\n(", rest.front()))) {
    rest.remove_prefix(std::max<std::size_t>(comment_length(rest), 1));
  }
  const std::size_t length = string_length(rest);
  if (is_cut && length + 1 >= rest.size()) return fail("an import is longer than {} bytes", import_length_limit);
  const std::size_t open = rest.starts_with('@') ? 1 : 0;
  if (length < open + 2) return std::nullopt;
  const std::string_view path = rest.substr(open + 1, length - open - 2);
  // Jsonnet's implementations decode these in their own ways, and one of them could give a dot or a slash.
  const auto needs_decoding = [quote = rest[open]](char letter) {
    return letter == '\\' || letter == quote || letter == '\0' || static_cast<unsigned char>(letter) > 127;
  };
  if (std::ranges::any_of(path, needs_decoding)) return fail("write the path of an import in ASCII, with no escapes");
  return std::string(path);
}

// The C++ program looks in these last of all, and no flag stops it. Debian's package does not make them.
bool has_system_library() {
  for (const char* folder : {"/usr/share", "/usr/local/share"}) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (entry.path().filename().string().starts_with("jsonnet-")) return true;
    }
  }
  return false;
}

}  // namespace

Result<std::vector<JsonnetImport>> find_imports(std::string_view code, const std::string& name) {
  std::vector<JsonnetImport> imports;
  std::size_t keywords = 0;
  int line = 1;
  // Implementations differ on where a text block ends, so after one we no longer know what is code.
  bool knows_code = true;
  while (!code.empty()) {
    knows_code = knows_code && !code.starts_with("|||");
    const std::string_view word = code.substr(0, word_length(code));
    if (word == "import" || word == "importstr" || word == "importbin") {
      if (++keywords > import_count_limit) return fail_at({name}, "more than {} imports", import_count_limit);
      const auto path = TRY(located_at({name, line}, imported_path(code.substr(word.size()))));
      if (path) imports.push_back({*path, word == "import", line});
    }
    const std::size_t skipped = knows_code ? std::max(comment_length(code), string_length(code)) : 0;
    const std::string_view token = code.substr(0, std::max({word.size(), skipped, std::size_t{1}}));
    line += static_cast<int>(std::ranges::count(token, '\n'));
    code.remove_prefix(token.size());
  }
  return imports;
}

Result<void> ImportWalk::add_file(const fs::path& file) {
  pending_.push_back(file);
  return follow_pending();
}

Result<void> ImportWalk::add_code(std::string_view code, const std::string& name, const fs::path& folder) {
  TRY(scan(code, name, folder));
  return follow_pending();
}

Result<void> ImportWalk::follow_pending() {
  while (!pending_.empty()) {
    const fs::path file = std::move(pending_.back());
    pending_.pop_back();
    // By its spelling, since the imports of a link start from the link's folder.
    if (!scanned_.insert(file).second) continue;
    bytes_ += fs::file_size(file);
    if (bytes_ > jsonnet_size_limit) {
      return fail("the Jsonnet files pass the limit of {} MiB", jsonnet_size_limit / limits::mib);
    }
    TRY(scan(TRY(read_file(file)), file.lexically_relative(root_), file.parent_path()));
  }
  return {};
}

Result<void> ImportWalk::scan(std::string_view code, const std::string& name, const fs::path& folder) {
  for (const JsonnetImport& import : TRY(find_imports(code, name))) {
    if (++imports_ > import_count_limit) return fail("the Jsonnet files have more than {} imports", import_count_limit);
    TRY(located_at({name, import.line}, look_up(import, folder)));
  }
  return {};
}

Result<void> ImportWalk::look_up(const JsonnetImport& import, const fs::path& folder) {
  std::vector<fs::path> places = {folder};
  places.insert(places.end(), search_path_.rbegin(), search_path_.rend());
  for (const fs::path& place : places) {
    const fs::path file = TRY(resolve(place, import.path));
    const fs::path spelt = place / import.path;
    tried_.insert(spelt);
    std::error_code missing;
    if (!fs::is_regular_file(file, missing)) continue;
    found_.insert(file.lexically_relative(root_));
    if (import.is_code) pending_.push_back(spelt.lexically_normal());
    // To the C++ program, "missing/../file" is not there, and it goes on.
    if (fs::is_regular_file(spelt, missing)) return {};
  }
  static const bool looks_elsewhere = has_system_library();
  if (looks_elsewhere) return fail("the import {} is not in the repository", json_quoted(import.path));
  return {};
}

Result<fs::path> ImportWalk::resolve(const fs::path& folder, const std::string& path) const {
  const auto leaves = [&] { return fail("the import {} does not stay inside the repository", json_quoted(path)); };
  if (path.starts_with('/')) return leaves();
  fs::path prefix;
  for (const fs::path& step : fs::path(path)) {
    prefix /= step;
    if (step != "..") continue;
    const auto lexical = resolve_inside(root_, folder, prefix);
    if (!lexical) return leaves();
    // Argo CD's Jsonnet drops the step before "..", and the C++ program follows it.
    if (fs::weakly_canonical(folder / prefix) / "" != *lexical / "") {
      return fail("the import {} has \"..\" after a symlink; name the file without it", json_quoted(path));
    }
  }
  auto file = resolve_inside(root_, folder, path);
  if (!file) return leaves();
  return file;
}

}  // namespace projectgate::diff
