#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "lua/sandbox/runner.h"

namespace projectgate::lua {

// One write that an action asks for.
struct Output {
  enum class Kind : std::uint8_t { patch, create };
  Kind kind;
  std::shared_ptr<const Json> resource;  // the whole object, also for a patch
};

// "patch" or "create".
std::string_view name_of(Output::Kind kind);

Result<std::vector<Output>> run_action(Runner& runner, const Script& script, const Json& object, const Params& params,
                                       const ScriptOptions& options);

// Whether both have one apiVersion, kind, namespace and name.
bool is_same_object(const Json& first, const Json& second);

}  // namespace projectgate::lua
