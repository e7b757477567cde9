#include "base/process/process.h"

#include <doctest/doctest.h>

namespace projectgate::process_test {

std::string failure_of(const ProcessSpec& spec) {
  const Result<ProcessOutput> output = run_process(spec);
  return output ? "none" : output.error().message;
}

TEST_CASE("a program gets its arguments as text, its input, its directory and only its own environment") {
  const Result<ProcessOutput> output = run_process(
      {.arguments = {"sh", "-c", R"(read -r line; echo "$line $0 $GIVEN ${HOME-unset}"; pwd >&2; exit 3)", "$(id)"},
       .environment = {"GIVEN=yes"},
       .directory = "/",
       .input = "hello\n" + std::string(limits::mib, 'x')});
  REQUIRE(output.has_value());
  CHECK(output->out == "hello $(id) yes unset\n");
  CHECK(output->err == "/\n");
  CHECK(output->exit_code == 3);
}

TEST_CASE("a signal shows in the exit code") {
  CHECK(run_process({.arguments = {"sh", "-c", "kill -KILL $$"}}).value().exit_code == 137);
}

TEST_CASE("a child that is left holding the pipes is not awaited") {
  CHECK(run_process({.arguments = {"sh", "-c", "/bin/sleep 600 & echo done"}}).value().out == "done\n");
}

TEST_CASE("a program that cannot start, or passes a limit, is an error that says so") {
  CHECK(failure_of({.arguments = {"no-such-program"}}).find("no-such-program") != std::string::npos);
  CHECK(failure_of({.arguments = {"sleep", "600"}, .time_limit = std::chrono::milliseconds(50)}) ==
        "sleep ran past its time limit of 0.05 s");
  CHECK(failure_of({.arguments = {"yes"}, .output_limit = limits::mib}) == "yes printed more than the limit of 1 MiB");
}

}  // namespace projectgate::process_test
