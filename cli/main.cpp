#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>

#include "base/allocator.h"
#include "base/process/worker.h"
#include "base/stderr_queue.h"
#include "base/text.h"
#include "cli/parse_arguments.h"

namespace projectgate::cli {
namespace {

// Renderers run inside a checkout, where a relative folder of PATH would hold that repository's programs.
void make_path_absolute() {
  const char* const path = std::getenv("PATH");
  if (path == nullptr) return;
  std::error_code ignored;
  const std::filesystem::path here = std::filesystem::current_path(ignored);
  const auto absolute = [&](std::string_view folder) { return (here / folder).string(); };
  setenv("PATH", join(split(path, ':'), ":", absolute).c_str(), 1);
}

Result<Exit> run_command_line(int argc, char** argv) try {
  make_path_absolute();
  const Command root = all_commands();
  const Command* command =
      TRY(parse_arguments(root, "projectgate " PROJECTGATE_VERSION " (" JQ_VERSION ")", argc, argv));
  Result<Exit> exit = command != nullptr ? command->run() : Exit::success;
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return fail("cannot write the output");
  return exit;
} catch (const std::exception& error) {
  return fail("internal error: {}", error.what());
}

}  // namespace
}  // namespace projectgate::cli

int main(int argc, char** argv) {
  using namespace projectgate;
  become_worker_if_asked(argc, argv);
  bound_kept_memory();
  const Result<cli::Exit> exit = cli::run_command_line(argc, argv);
  const bool stderr_is_read = flush_stderr_lines();
  if (exit) return static_cast<int>(*exit);
  if (!stderr_is_read) return 2;
  const std::string message = describe(exit.error());
  for (const std::string_view line : split(trim(message), '\n')) {
    std::fputs(fmt::format("error: {}\n", printable(line)).c_str(), stderr);
  }
  return 2;
}
