#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>

#include "base/error.h"
#include "base/json/json.h"

struct lua_State;

namespace projectgate::lua {

// Carries JSON into a Lua state and back.
//
// Lua has one empty table, no null and no 64-bit integer. So each table is marked on its way in: its metatable says
// whether it is a map or a list, which a script's own deep copy keeps, and the bridge remembers the value it came from.
class Bridge {
 public:
  explicit Bridge(lua_State* state);

  // `value` must outlive the bridge. A null in a map is nil; in a list it is a placeholder, so no item moves.
  void push(const Json& value);

  using Warn = std::function<void(std::string_view message)>;

  // The value on top of the stack. `source` shapes the empty tables that the script made itself. `warn` gets what
  // Argo CD could not carry back.
  Result<Json> read(const Json& source, const Warn& warn) const;

 private:
  class Reader;

  void push_table(const Json& value);

  lua_State* state_;
  // References into the registry.
  int map_mark_;
  int list_mark_;
  int null_item_;
  std::unordered_map<const void*, const Json*> origins_;
};

}  // namespace projectgate::lua
