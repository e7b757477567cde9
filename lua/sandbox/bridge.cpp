#include "lua/sandbox/bridge.h"

#include <lua.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <unordered_set>
#include <vector>

#include "base/limits.h"
#include "base/text.h"

namespace projectgate::lua {
namespace {

// What one level of nesting keeps on the Lua stack, with room to spare.
constexpr int slots_per_level = 8;
constexpr double int64_bound = 0x1p63;

int new_mark(lua_State* state) {
  lua_newtable(state);
  return luaL_ref(state, LUA_REGISTRYINDEX);
}

// Every field of the placeholder is nil, so a loop that reads `item.type` passes over it.
int new_null_item(lua_State* state) {
  lua_newuserdata(state, 0);
  lua_newtable(state);
  lua_newtable(state);
  lua_setfield(state, -2, "__index");
  lua_pushboolean(state, 0);
  lua_setfield(state, -2, "__metatable");
  lua_setmetatable(state, -2);
  return luaL_ref(state, LUA_REGISTRYINDEX);
}

bool top_is(lua_State* state, int reference) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, reference);
  const bool same = lua_rawequal(state, -1, -2) != 0;
  lua_pop(state, 1);
  return same;
}

std::string string_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* bytes = lua_tolstring(state, index, &size);
  return {bytes, size};
}

const Json& item_or_null(const Json& list, std::size_t index) {
  static const Json absent;
  return list.is_array() && index < list.size() ? list[index] : absent;
}

}  // namespace

// Reads the value on top of the stack, and leaves it there. `before` is what stood in the same place on the way in.
class Bridge::Reader {
 public:
  Reader(const Bridge& bridge, const Json& source, const Warn& warn)
      : bridge_(bridge), state_(bridge.state_), source_(source), warn_(warn) {}

  Result<Json> value(const Json& before) {
    if (++size_ > limits::request_body) return fail("the result is larger than the limit of 8 MiB");
    switch (lua_type(state_, -1)) {
      case LUA_TNIL:
        return Json();
      case LUA_TBOOLEAN:
        return Json(lua_toboolean(state_, -1) != 0);
      case LUA_TNUMBER:
        return number(before);
      case LUA_TSTRING:
        size_ += lua_objlen(state_, -1);
        if (size_ > limits::request_body) return fail("the result is larger than the limit of 8 MiB");
        return Json(string_at(state_, -1));
      case LUA_TTABLE:
        return table(before);
      default:
        if (top_is(state_, bridge_.null_item_)) return Json();
        return fail("{} is a {}, which JSON cannot hold", place(), luaL_typename(state_, -1));
    }
  }

 private:
  struct Keys {
    std::size_t names = 0;
    std::size_t indexes = 0;
  };

  std::string place() const { return path_.empty() ? "the result" : "the result's " + shortened(join(path_, ""), 200); }

  Result<Json> number(const Json& before) const {
    const double number = lua_tonumber(state_, -1);
    if (before.is_number() && before.get<double>() == number) return before;
    if (!std::isfinite(number)) return fail("{} is not a finite number", place());
    if (number == std::trunc(number) && std::abs(number) < int64_bound) return Json(static_cast<std::int64_t>(number));
    return Json(number);
  }

  Result<Json> table(const Json& before) {
    const void* identity = lua_topointer(state_, -1);
    if (contains(open_, identity)) {
      return fail("{} is a cyclic table: it contains itself", place());
    }
    if (open_.size() == limits::nesting || lua_checkstack(state_, slots_per_level) == 0) {
      return fail("the result is nested deeper than the limit of {}", limits::nesting);
    }
    const auto found = bridge_.origins_.find(identity);
    const bool came_in = found != bridge_.origins_.end();
    const Json& origin = came_in ? *found->second : before;
    const Keys keys = TRY(count_keys());

    open_.push_back(identity);
    const bool is_map = keys.names > 0 || (keys.indexes == 0 && is_empty_map(origin));
    if (is_map && keys.names == 0 && !came_in && !before.is_object()) {
      warn_(place() + " is an empty table, which Argo CD writes as [], not {}; leave it nil until it has a field");
    }
    // One warning is enough: the tables inside a shared one are shared too.
    if (!has_shared_table_ && !seen_.insert(identity).second) {
      has_shared_table_ = true;
      warn_(place() + " is a table that the result also holds elsewhere, which fails in Argo CD; copy it");
    }
    Json result = TRY(is_map ? map(origin) : list(keys.indexes, origin));
    open_.pop_back();
    if (is_map && came_in && origin.is_object()) {
      for (const auto& [key, member] : members_of(origin)) {
        if (member.is_null()) result.emplace(key, nullptr);
      }
    }
    return result;
  }

  Result<Keys> count_keys() const {
    Keys keys;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      const int type = lua_type(state_, -2);
      if (type != LUA_TSTRING && type != LUA_TNUMBER) {
        return fail("{} has a {} as a key; use strings", place(), luaL_typename(state_, -2));
      }
      ++(type == LUA_TSTRING ? keys.names : keys.indexes);
    }
    if (keys.names > 0 && keys.indexes > 0) return fail("{} mixes list items with named fields", place());
    return keys;
  }

  // With nothing to go by, an empty table is a list, as in Argo CD.
  bool is_empty_map(const Json& before) const {
    if (lua_getmetatable(state_, -1) != 0) {
      const bool marked_map = top_is(state_, bridge_.map_mark_);
      const bool marked_list = top_is(state_, bridge_.list_mark_);
      lua_pop(state_, 1);
      if (marked_map || marked_list) return marked_map;
    }
    if (path_.empty()) return false;
    if (before.is_structured()) return before.is_object();
    return path_.back() == ".metadata" || path_.back() == ".labels" || path_.back() == ".annotations";
  }

  Result<Json> map(const Json& before) {
    Json members = Json::object();
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      const std::string key = string_at(state_, -2);
      size_ += key.size();
      const bool is_operations_resource = path_.size() == 1 && path_[0].starts_with('[') && key == "resource";
      path_.push_back("." + key);
      members[key] = TRY(value(is_operations_resource ? source_ : value_at(before, {key})));
      path_.pop_back();
    }
    return members;
  }

  Result<Json> list(std::size_t size, const Json& before) {
    Json items = Json::array();
    for (std::size_t index = 1; index <= size; ++index) {
      lua_rawgeti(state_, -1, static_cast<int>(index));
      if (lua_isnil(state_, -1)) return fail("{} is a list with no item {}; use table.remove", place(), index);
      path_.push_back("[" + std::to_string(index) + "]");
      items.push_back(TRY(value(item_or_null(before, index - 1))));
      path_.pop_back();
      lua_pop(state_, 1);
    }
    return items;
  }

  const Bridge& bridge_;
  lua_State* state_;
  const Json& source_;
  const Warn& warn_;
  std::vector<const void*> open_;
  std::unordered_set<const void*> seen_;
  bool has_shared_table_ = false;
  std::vector<std::string> path_;
  std::size_t size_ = 0;  // a lower bound on the result's bytes, in which a shared table counts each time
};

Bridge::Bridge(lua_State* state)
    : state_(state), map_mark_(new_mark(state)), list_mark_(new_mark(state)), null_item_(new_null_item(state)) {}

void Bridge::push(const Json& value) {
  if (value.is_structured()) {
    push_table(value);
  } else if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    lua_pushlstring(state_, text.data(), text.size());
  } else if (value.is_number()) {
    lua_pushnumber(state_, value.get<double>());
  } else if (value.is_boolean()) {
    lua_pushboolean(state_, value.get<bool>() ? 1 : 0);
  } else {
    lua_rawgeti(state_, LUA_REGISTRYINDEX, null_item_);
  }
}

void Bridge::push_table(const Json& value) {
  luaL_checkstack(state_, slots_per_level, "the object is nested too deeply");
  const int size = static_cast<int>(value.size());
  if (value.is_array()) {
    lua_createtable(state_, size, 0);
    int index = 0;
    for (const Json& item : value) {
      push(item);
      lua_rawseti(state_, -2, ++index);
    }
  } else {
    lua_createtable(state_, 0, size);
    for (const auto& [key, member] : members_of(value)) {
      if (member.is_null()) continue;
      lua_pushlstring(state_, key.data(), key.size());
      push(member);
      lua_rawset(state_, -3);
    }
  }
  lua_rawgeti(state_, LUA_REGISTRYINDEX, value.is_array() ? list_mark_ : map_mark_);
  lua_setmetatable(state_, -2);

  // The reference keeps the table alive, so that no later one can take its address.
  origins_[lua_topointer(state_, -1)] = &value;
  lua_pushvalue(state_, -1);
  luaL_ref(state_, LUA_REGISTRYINDEX);
}

Result<Json> Bridge::read(const Json& source, const Warn& warn) const {
  return Reader(*this, source, warn).value(source);
}

}  // namespace projectgate::lua
