#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"

namespace projectgate::https {

// Loads files, and loads them again on a thread of its own whenever they have changed and then stood still. It
// follows symbolic links, so it sees a mounted ConfigMap or Secret being swapped.
class FileWatch {
 public:
  // Must change nothing if it fails.
  using Load = std::function<Result<void>()>;

  // `paths` are files or folders, and `what` is what log lines call them. Fails if the first load does; a later
  // failure is logged, and what was loaded last stays.
  static Result<std::unique_ptr<FileWatch>> start(std::string what, std::vector<std::string> paths, Load load);
  ~FileWatch();

 private:
  FileWatch(std::string what, std::vector<std::string> paths, Load load, std::string loaded);
  void watch(std::string loaded);
  bool pause();

  std::string what_;
  std::vector<std::string> paths_;
  Load load_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace projectgate::https
