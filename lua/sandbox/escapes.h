#pragma once

#include <string>
#include <string_view>

namespace projectgate::lua {

// In Lua 5.1, "\." is "." and "\x41" is "x41". LuaJIT refuses the first and decodes the second. This drops the
// backslash of each such escape in a quoted string, and moves no line.
std::string with_plain_escapes(std::string_view source);

}  // namespace projectgate::lua
