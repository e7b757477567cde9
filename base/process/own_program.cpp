#include "base/process/own_program.h"

#include <sys/auxv.h>

#include <cerrno>
#include <filesystem>

namespace projectgate {

std::string own_program() {
  // If the kernel mapped no loader for us, it ran the loader itself, and that is what /proc/self/exe names. The
  // tarball's launcher does this, and gives its own path as our name.
  const bool run_by_loader = getauxval(AT_BASE) == 0;
  if (!run_by_loader) return "/proc/self/exe";
  std::error_code ignored;
  return std::filesystem::absolute(program_invocation_name, ignored);
}

}  // namespace projectgate
