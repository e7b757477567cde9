#include "cli/flags/customizations_flags.h"

#include <array>

#include "base/process/process.h"
#include "base/text.h"
#include "cli/flags/diff_render_flags.h"
#include "diff/fetch/git_checkout.h"

namespace projectgate::cli {
namespace {

constexpr const char* customizations_variable = "PROJECTGATE_CUSTOMIZATIONS";
constexpr const char* customizations_folder = "resource_customizations";

// As for git, a colon before the first slash makes it a remote: "https://host/path" or "git@host:path".
bool names_git_remote(const std::string& source) {
  std::error_code unreadable;
  return source.find(':') < source.find('/') && !std::filesystem::exists(source, unreadable);
}

// Refuses, without quoting it, a URL in which split_user_info() would leave some of the credentials.
Result<void> check_credentials_are_separable(std::string_view source) {
  constexpr std::array<std::string_view, 5> schemes = {"https", "http", "ssh", "git", "file"};
  const std::size_t scheme_end = source.find("://");
  const bool has_scheme = scheme_end != std::string_view::npos;
  const std::string_view scheme = has_scheme ? source.substr(0, scheme_end) : "ssh";
  if (!contains(schemes, scheme)) return fail("the URL must start with https://, http://, ssh://, git:// or file://");

  const std::string_view rest = source.substr(has_scheme ? scheme_end + 3 : 0);
  const std::size_t at = rest.rfind('@');
  if (at == std::string_view::npos || scheme == "file") return {};
  const std::string_view user_info = rest.substr(0, at);
  if (user_info.find_first_of("/?#") != std::string_view::npos) {
    return fail("the URL has an @ after a /, ? or #; percent-encode those in a password, and put a revision after a #");
  }
  if (!scheme.starts_with("http") && has_text(user_info, ':')) return fail("a password needs an https:// URL");
  return {};
}

// `source` is URL or URL#REVISION.
Result<lua::ScriptFiles> fetch_script_files(const std::string& source, const std::string& cache) {
  TRY(check_credentials_are_separable(source));
  const std::size_t mark = source.find('#');
  const std::string url = source.substr(0, mark);
  if (has_text(url, '?')) return fail("the URL takes no query; write it as URL#REVISION");
  const std::string revision = mark == std::string::npos ? "HEAD" : source.substr(mark + 1);
  const diff::Repository repository = diff::split_user_info(url);
  const std::string shown = fmt::format("{}#{}", repository.url, revision);

  diff::RenderOptions options;
  options.cache = cache.empty() ? TRY(default_clone_cache()) : cache;
  options.time_limit = std::chrono::minutes(5);  // Argo CD's repository is large
  diff::Workspace workspace = TRY(diff::Workspace::open(options));
  // A token may stand in the place of the user's name.
  if (repository.setting("password").empty()) {
    workspace.conceal_credentials({repository.url, {{"password", repository.setting("username")}}});
  }
  const auto folder = diff::check_out_folder(workspace, repository, revision, customizations_folder, "*.lua");
  if (!folder) return fail("{}: {}", shown, folder.error().message);

  lua::ScriptFiles files = TRY(lua::read_script_folder(*folder));
  for (auto& [path, script] : files) script.origin = fmt::format("{}[{}]", shown, path);
  return files;
}

}  // namespace

void add_customizations_flags(Command& command, CustomizationsFlags& flags) {
  command.flag("--customizations", flags.source,
               fmt::format("Scripts: a {} folder, or the URL#REVISION of a git repository that has one (default: ${})",
                           customizations_folder, customizations_variable));
  command.flag("--cache-dir", flags.cache, "Where clones are kept (default: ~/.cache/projectgate)");
}

Result<lua::Catalog> read_catalog(const CustomizationsFlags& flags, const std::string& config) {
  const std::string source = flags.source.empty() ? environment_value(customizations_variable) : flags.source;
  const std::string setting = flags.source.empty() ? customizations_variable : "--customizations";
  if (!names_git_remote(source)) {
    auto catalog = lua::load_catalog(source, config);
    if (!catalog && catalog.error().where.file == source) catalog.error().message += "; check " + setting;
    return catalog;
  }
  lua::Catalog catalog = TRY(lua::load_catalog("", config));
  catalog.files = TRY(located_at({setting}, fetch_script_files(source, flags.cache)));
  return catalog;
}

}  // namespace projectgate::cli
