#include "base/file_watch.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/files.h"
#include "base/log.h"
#include "base/pause.h"

namespace projectgate {
namespace {

constexpr std::chrono::milliseconds look_interval{250};
// A load can fail for a cause outside the files, such as a lack of descriptors.
constexpr std::chrono::seconds retry_interval{30};

// Changes whenever a file is added, removed, replaced or written to.
std::string fingerprint(const std::vector<std::string>& paths) {
  const auto files = list_input_files(paths);
  if (!files) return describe(files.error());
  std::string text;
  for (const std::string& file : *files) {
    struct stat status {};
    stat(file.c_str(), &status);
    text += fmt::format("{} {} {} {} {}.{}\n", file, status.st_dev, status.st_ino, status.st_size,
                        status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return text;
}

bool reads_only_once(const std::string& path) {
  struct stat status {};
  return path == "-" || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

}  // namespace

FileWatch::FileWatch(std::string what, std::vector<std::string> paths, Load load)
    : what_(std::move(what)), paths_(std::move(paths)), load_(std::move(load)) {}

Result<std::unique_ptr<FileWatch>> FileWatch::start(std::string what, std::vector<std::string> paths, Load load) {
  std::string before = fingerprint(paths);
  const Install install = TRY(load());
  install();
  std::unique_ptr<FileWatch> watch(new FileWatch(std::move(what), std::move(paths), std::move(load)));
  if (std::ranges::none_of(watch->paths_, reads_only_once)) {
    watch->thread_ = std::jthread(std::bind_front(&FileWatch::watch, watch.get()), std::move(before));
  }
  return watch;
}

void FileWatch::watch(const std::stop_token& stop, std::string installed) {
  std::string previous = installed;
  std::chrono::steady_clock::time_point next_attempt;
  while (pause_for(look_interval, stop)) {
    std::string seen = fingerprint(paths_);
    if (seen != previous) {
      next_attempt = {};
    } else if (seen != installed && std::chrono::steady_clock::now() >= next_attempt) {
      if (reload(seen)) installed = seen;
      next_attempt = std::chrono::steady_clock::now() + retry_interval;
    }
    if (seen == installed) last_current_ = std::chrono::system_clock::now();
    previous = std::move(seen);
  }
}

bool FileWatch::reload(const std::string& expected) {
  const auto install = load_();
  if (fingerprint(paths_) != expected) return false;
  if (!install) {
    log_error("reload failed; the last good version stays", {{"what", what_}, {"error", describe(install.error())}});
    return false;
  }
  (*install)();
  log_info("reloaded", {{"what", what_}});
  return true;
}

}  // namespace projectgate
