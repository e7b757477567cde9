// The tarball's bin/projectgate. It is static, and runs the program in lib/projectgate with the loader and the
// libraries beside it. It sets no variable, so git, helm and other children use the system's libraries.
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  // Unlike /proc/self/exe, this is there in an empty root.
  const auto* started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  std::array<char, PATH_MAX> resolved{};
  if (realpath(started_as, resolved.data()) == nullptr) {
    std::fprintf(stderr, "error: cannot find %s: %s; run it by its full path\n", started_as, std::strerror(errno));
    return 2;
  }
  const std::string launcher = resolved.data();
  const std::string folder = launcher.substr(0, launcher.rfind('/')) + "/../lib/projectgate";
  const std::string loader = folder + "/ld.so";
  const std::string program = folder + "/projectgate";

  // The loader would split a written-out folder at a colon. own_program() reads --argv0.
  std::vector<const char*> arguments = {loader.c_str(), "--inhibit-cache", "--library-path", "$ORIGIN",
                                        "--argv0",      launcher.c_str(),  program.c_str()};
  if (argc > 1) arguments.insert(arguments.end(), argv + 1, argv + argc);
  arguments.push_back(nullptr);
  execv(loader.c_str(), const_cast<char* const*>(arguments.data()));
  std::fprintf(stderr,
               "error: cannot run %s: %s; keep the tarball's bin and lib together, and link to bin/projectgate rather "
               "than copy it\n",
               loader.c_str(), std::strerror(errno));
  return 2;
}
