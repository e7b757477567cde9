#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/timestamp.h"

namespace projectgate {

// Loads files, and loads them again on a thread of its own whenever they have changed and then stood still. It
// follows symbolic links, so it sees a mounted ConfigMap or Secret being swapped.
class FileWatch {
 public:
  // Load only reads. What it returns puts the result to use, and is dropped if a file changed under the read.
  using Install = std::function<void()>;
  using Load = std::function<Result<Install>()>;

  // `paths` are files or folders, and `what` is what log lines call them. Fails if the first load does; a later
  // failure is logged, and what was loaded last stays. If a path is a pipe, the first load is the only one.
  static Result<std::unique_ptr<FileWatch>> start(std::string what, std::vector<std::string> paths, Load load);

  // When what is in use was last seen to match the files.
  Timestamp last_current() const { return last_current_; }

 private:
  FileWatch(std::string what, std::vector<std::string> paths, Load load);
  void watch(const std::stop_token& stop, std::string installed);
  bool reload(const std::string& expected);

  std::string what_;
  std::vector<std::string> paths_;
  Load load_;
  std::atomic<Timestamp> last_current_ = std::chrono::system_clock::now();
  std::jthread thread_;
};

}  // namespace projectgate
