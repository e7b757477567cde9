#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/process/descriptor.h"

namespace projectgate {

struct ProcessSpec {
  std::vector<std::string> arguments;         // the first is looked up in our own PATH; no shell is involved
  std::vector<std::string> environment = {};  // NAME=value; the child gets nothing else
  std::string directory = {};
  std::string input = {};
  std::chrono::milliseconds time_limit = std::chrono::seconds(90);
  std::size_t output_limit = 64 * limits::mib;
};

struct ProcessOutput {
  int exit_code = 0;  // 128 + N after signal N
  std::string out;
  std::string err;
};

// Runs a program to its end. It is an error if it cannot start or passes a limit; its process group is then killed.
Result<ProcessOutput> run_process(const ProcessSpec& spec);

// Our own environment, as NAME=value.
std::vector<std::string> current_environment();
// "" if it is not set.
std::string environment_value(const char* name);

// A file that holds `bytes` and is on no disk.
Result<Descriptor> memory_file(std::string_view bytes, bool inheritable);

}  // namespace projectgate
