// Any JSON value must come back from Lua as it went in, and no table that is built from it may crash the reader.
#include <nlohmann/json.hpp>

#include <cstdint>
#include <cstdlib>

#include "lua/sandbox/escapes.h"
#include "lua/sandbox/sandbox.h"

namespace {

// Lets the input choose what JSON cannot say: keys of other types, holes, cycles, functions and numbers like 0/0.
constexpr std::string_view reshape = R"(
  local special = { root = obj, fn = type, nan = 0 / 0, inf = 1 / 0, yes = true }
  local function reshape(value)
    if type(value) ~= "table" then return special[value] or value end
    local copy = {}
    for key, item in pairs(value) do
      if key == "self" then copy.self = copy else copy[tonumber(key) or key == "yes" or key] = reshape(item) end
    end
    return copy
  end
  return reshape(obj))";

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace projectgate;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (lua::with_plain_escapes(text).size() > size) std::abort();

  const auto object = parse_json(text);
  if (!object) return 0;
  const Json params = Json::object();
  const auto returned = lua::evaluate({"return obj", *object, params});
  if (!returned || to_text(*returned) != to_text(*object)) std::abort();
  (void)lua::evaluate({reshape, *object, params});
  return 0;
}
