#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/error.h"
#include "base/json/json.h"
#include "lua/scripts/script.h"

namespace projectgate::lua {

// The name of every script's chunk, as in Argo CD. A caught error starts with it.
constexpr std::string_view chunk_name = "<string>";

struct Evaluation {
  std::string_view script;
  const Json& object;  // `obj`
  const Json& params;  // `actionParams`
  Libraries libraries = {};
  std::int64_t now = 0;  // in seconds since 1970
  void (*print)(std::string_view line) = nullptr;
  // Gets what would fail in Argo CD, once for each line. The line is 0 if it is not known.
  std::function<void(int line, std::string_view message)> warn = {};
  bool has_global_os = false;  // in Argo CD; here, every script has it
};

// Runs a script in a fresh Lua state, in this process, and gives the last value that it returns. An error has the
// script's line, if one is known, and no file.
//
// Nothing here bounds time, and passing the memory limit ends the process: use a Runner for a user's script.
Result<Json> evaluate(const Evaluation& evaluation);

}  // namespace projectgate::lua
