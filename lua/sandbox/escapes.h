#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// Where LuaJIT and gopher-lua read source text differently.
namespace projectgate::lua {

// In Lua 5.1, "\." is "." and "\x41" is "x41". LuaJIT refuses the first and decodes the second. This drops the
// backslash of each such escape in a quoted string, and moves no line.
std::string with_plain_escapes(std::string_view source);

// The first few tokens that only LuaJIT accepts, each with its line.
std::vector<Error> find_luajit_syntax(std::string_view source);

}  // namespace projectgate::lua
