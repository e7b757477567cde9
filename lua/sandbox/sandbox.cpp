#include "lua/sandbox/sandbox.h"

#include <lua.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <memory>
#include <set>

#include "base/embedded.h"
#include "base/limits.h"
#include "base/process/worker.h"
#include "lua/sandbox/bridge.h"
#include "lua/sandbox/escapes.h"

namespace projectgate::lua {
namespace {

// What the C functions of one state share. They find it as the allocator's data.
struct Host {
  const Evaluation& evaluation;
  std::size_t allocated = 0;
  int error_line = 0;
  std::set<std::pair<int, std::string>> warnings = {};

  void warn(int line, std::string_view message) {
    constexpr std::size_t warning_limit = 32;
    if (!evaluation.warn || warnings.size() == warning_limit) return;
    if (warnings.emplace(line, message).second) evaluation.warn(line, message);
  }
};

Host& host_of(lua_State* state) {
  void* host = nullptr;
  lua_getallocf(state, &host);
  return *static_cast<Host*>(host);
}

// Never refuses: a script could catch a refusal with pcall and carry on.
void* allocate(void* data, void* block, std::size_t old_size, std::size_t new_size) {
  std::size_t& allocated = static_cast<Host*>(data)->allocated;
  allocated = allocated - old_size + new_size;
  if (new_size == 0) {
    std::free(block);
    return nullptr;
  }
  void* resized = allocated <= limits::lua_memory ? std::realloc(block, new_size) : nullptr;
  if (resized == nullptr) end_worker(Ending::out_of_memory);
  return resized;
}

int print_line(lua_State* state) {
  std::size_t size = 0;
  const char* line = luaL_checklstring(state, 1, &size);
  if (const auto print = host_of(state).evaluation.print) print({line, size});
  return 0;
}

double bounded_argument(lua_State* state, int index, double bound) {
  const double number = luaL_checknumber(state, index);
  if (std::isnan(number) || std::abs(number) > bound) luaL_error(state, "the date is out of range");
  return number;
}

// (year, month, day, hour, minute, second)
int utc_seconds(lua_State* state) {
  const auto field = [state](int index) { return static_cast<int>(bounded_argument(state, index, 2e9)); };
  std::tm date{.tm_sec = field(6),
               .tm_min = field(5),
               .tm_hour = field(4),
               .tm_mday = field(3),
               .tm_mon = field(2) - 1,
               .tm_year = field(1) - 1900};
  lua_pushnumber(state, static_cast<double>(timegm(&date)));
  return 1;
}

// (layout, seconds)
int format_utc(lua_State* state) {
  const auto seconds = static_cast<std::time_t>(bounded_argument(state, 2, 1e15));
  std::tm date{};
  gmtime_r(&seconds, &date);
  std::array<char, 64> text{};
  lua_pushlstring(state, text.data(), std::strftime(text.data(), text.size(), luaL_checkstring(state, 1), &date));
  return 1;
}

// The line that the script has reached, or 0.
int script_line(lua_State* state) {
  lua_Debug frame;
  for (int level = 1; lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.short_src == chunk_name) return std::max(frame.currentline, 0);
  }
  return 0;
}

int warn_at_line(lua_State* state) {
  const char* message = luaL_checkstring(state, 1);
  host_of(state).warn(script_line(state), message);
  return 0;
}

// The message handler. It finds the line even of an error that names none, then calls the explainer, its upvalue.
int on_error(lua_State* state) {
  host_of(state).error_line = script_line(state);
  lua_pushvalue(state, lua_upvalueindex(1));
  lua_pushvalue(state, 1);
  lua_call(state, 1, 1);
  return 1;
}

// The message on top of the stack, with its "<string>:12: " moved into the location.
tl::unexpected<Error> raised_error(lua_State* state) {
  std::size_t size = 0;
  const char* text = lua_tolstring(state, -1, &size);
  std::string_view message = text != nullptr ? std::string_view(text, size) : "the script raised an error";
  int line = host_of(state).error_line;
  const std::size_t colon = message.find(':');
  const std::size_t end = message.find(": ");
  const std::string_view chunk = message.substr(0, colon);
  if (end != std::string_view::npos && colon < end && (chunk == chunk_name || chunk == "<sandbox>")) {
    if (chunk == chunk_name) std::from_chars(message.data() + colon + 1, message.data() + end, line);
    message.remove_prefix(end + 2);
  }
  return fail_at({.line = line}, "{}", message);
}

void push_host_table(lua_State* state, const Evaluation& evaluation) {
  static constexpr std::array<luaL_Reg, 5> functions = {{{"print", print_line},
                                                         {"warn", warn_at_line},
                                                         {"utc_seconds", utc_seconds},
                                                         {"format_utc", format_utc},
                                                         {nullptr, nullptr}}};
  lua_newtable(state);
  luaL_register(state, nullptr, functions.data());
  lua_pushnumber(state, static_cast<double>(evaluation.now));
  lua_setfield(state, -2, "now");
  lua_pushboolean(state, evaluation.has_global_os ? 1 : 0);
  lua_setfield(state, -2, "has_global_os");
  lua_newtable(state);
  for (const std::string& library : evaluation.libraries) {
    lua_pushboolean(state, 1);
    lua_setfield(state, -2, library.c_str());
  }
  lua_setfield(state, -2, "open");
}

Result<void> load_text(lua_State* state, std::string_view text, std::string_view name) {
  if (luaL_loadbufferx(state, text.data(), text.size(), fmt::format("={}", name).c_str(), "t") == 0) return {};
  return raised_error(state);
}

// Leaves the message handler as the only value on the stack. io, os, debug, package, ffi and jit are never opened.
Result<void> prepare_state(lua_State* state, const Evaluation& evaluation) {
  luaJIT_setmode(state, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
  for (const lua_CFunction open : {luaopen_base, luaopen_table, luaopen_string, luaopen_math}) {
    lua_pushcfunction(state, open);
    lua_call(state, 0, 0);
  }
  // Each file becomes a function of the host table. sandbox.lua calls the others.
  push_host_table(state, evaluation);
  for (const EmbeddedFile& file : embedded::lua_sandbox()) {
    TRY(load_text(state, file.text, "<sandbox>"));
    lua_setfield(state, -2, std::filesystem::path(file.path).stem().c_str());
  }
  lua_getfield(state, -1, "sandbox");
  lua_insert(state, -2);
  if (lua_pcall(state, 1, 1, 0) != 0) return raised_error(state);
  lua_pushcclosure(state, on_error, 1);
  return {};
}

}  // namespace

Result<Json> evaluate(const Evaluation& evaluation) {
  if (evaluation.script.starts_with(LUA_SIGNATURE[0])) return fail("the script is bytecode; only source text runs");
  Host host{evaluation};
  const std::unique_ptr<lua_State, void (*)(lua_State*)> owner(lua_newstate(allocate, &host), lua_close);
  lua_State* state = owner.get();
  if (state == nullptr) return fail("cannot make a Lua state: LuaJIT must be built with GC64");
  TRY(prepare_state(state, evaluation));
  constexpr int handler = 1;

  Bridge bridge(state);
  bridge.push(evaluation.object);
  lua_setglobal(state, "obj");
  bridge.push(evaluation.params);
  lua_setglobal(state, "actionParams");

  TRY(load_text(state, with_plain_escapes(evaluation.script), chunk_name));
  for (const Error& found : find_luajit_syntax(evaluation.script)) host.warn(found.where.line, found.message);
  if (lua_pcall(state, 0, LUA_MULTRET, handler) != 0) return raised_error(state);
  if (lua_gettop(state) == handler) return Json();
  return bridge.read(evaluation.object, [&](std::string_view message) { host.warn(0, message); });
}

}  // namespace projectgate::lua
