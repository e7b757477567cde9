#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json/json.h"
#include "base/process/worker.h"
#include "base/timestamp.h"
#include "lua/scripts/script.h"

namespace projectgate::lua {

using Params = std::map<std::string, std::string>;

struct ScriptOptions {
  Libraries libraries = {};
  std::optional<Timestamp> now = {};                      // the real time if unset
  std::function<void(std::string_view line)> print = {};  // gets what the script prints, even if it then fails
  std::function<void(const Error& warning)> warn = {};    // gets what works here and would fail in Argo CD
};

// Runs scripts in a worker process, each in a fresh state and within the Lua budget. For one thread.
class Runner {
 public:
  // The value that the script returns. An error names the script and, if it is known, the line.
  Result<Json> run(const Script& script, const Json& object, const Params& params, const ScriptOptions& options);

 private:
  std::optional<Worker> worker_;
};

}  // namespace projectgate::lua
