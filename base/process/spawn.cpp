#include "base/process/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/ranges.h"

namespace projectgate {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

struct SpawnSettings {
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};

  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
};

}  // namespace

Result<pid_t> spawn(const SpawnSpec& spec) {
  for (const std::string& argument : spec.arguments) {
    if (has_text(argument, '\0')) return fail("cannot run {}: an argument holds a NUL", spec.program);
  }
  SpawnSettings settings;
  int target = 0;
  for (const int source : spec.descriptors) {
    if (source < 0) {
      posix_spawn_file_actions_addopen(&settings.actions, target++, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_adddup2(&settings.actions, source, target++);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&settings.actions, target);
  if (!spec.directory.empty()) posix_spawn_file_actions_addchdir_np(&settings.actions, spec.directory.c_str());

  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&settings.attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&settings.attributes, &signals);
  constexpr short signal_flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  constexpr short with_group = signal_flags | POSIX_SPAWN_SETPGROUP;
  posix_spawnattr_setflags(&settings.attributes, spec.has_own_group ? with_group : signal_flags);

  pid_t child = 0;
  const int error = posix_spawnp(&child, spec.program.c_str(), &settings.actions, &settings.attributes,
                                 c_strings(spec.arguments).data(), c_strings(spec.environment).data());
  if (error != 0) return fail("cannot run {}: {}", spec.program, std::strerror(error));
  return child;
}

Error become(const std::vector<std::string>& arguments, const std::vector<std::string>& environment) {
  std::signal(SIGPIPE, SIG_DFL);  // the HTTP client ignores it, and that would be inherited
  execvpe(arguments.at(0).c_str(), c_strings(arguments).data(), c_strings(environment).data());
  return {fmt::format("cannot run {}: {}", arguments[0], std::strerror(errno))};
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace projectgate
