#pragma once

#include <span>
#include <string_view>

namespace projectgate {

// A file compiled into the program by projectgate_embed() in cmake/targets.cmake.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

namespace embedded {
using Files = std::span<const EmbeddedFile>;
Files apply_data();
Files assigned_fields();
Files audit_page();
Files builtin_kinds();
Files builtin_reach();
Files builtin_schemas();
Files corrected_builtins();
Files default_steps();
Files go_types();
Files jq_helpers();
Files lua_builtins();
Files lua_sandbox();
Files lua_stub();
Files rule_sets();
Files shared_pod();
}  // namespace embedded

}  // namespace projectgate
