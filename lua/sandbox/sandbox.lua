-- Turns a fresh LuaJIT state into the environment of Argo CD's scripts. Returns a function that explains an error.
-- Everything used after this chunk has returned is a local, so a script cannot change what these functions do.
local host = ...

local error, getmetatable, load, next, rawget, select = error, getmetatable, load, next, rawget, select
local tonumber, type = tonumber, type
local concat, sort, find, gsub = table.concat, table.sort, string.find, string.gsub
local optional = { string = string, math = math, coroutine = coroutine }

string.dump = nil
host.gopher_library()
local to_text = _G.tostring

-- LuaJIT's own order changes from run to run, and a result must not.
function _G.pairs(subject)
  if type(subject) ~= "table" then
    error("bad argument #1 to 'pairs' (table expected, got " .. type(subject) .. ")", 2)
  end
  local keys, names, others = {}, {}, {}
  for key in next, subject do
    local group = type(key) == "number" and keys or type(key) == "string" and names or others
    group[#group + 1] = key
  end
  sort(keys)
  sort(names)
  for index = 1, #names do keys[#keys + 1] = names[index] end
  for index = 1, #others do keys[#keys + 1] = others[index] end

  local position = 0
  return function()
    while position < #keys do
      position = position + 1
      local value = rawget(subject, keys[position])
      if value ~= nil then return keys[position], value end
    end
  end, subject, nil
end

function _G.print(...)
  local words = { ... }
  for index = 1, select("#", ...) do words[index] = to_text(words[index]) end
  host.print(concat(words, "\t"))
end

function _G.load(chunk, name) return load(chunk, name or "=(load)", "t") end
_G.loadstring = _G.load

-- The clock is in UTC, and has Argo CD's directives, oddities included. Any other directive stays as written.

local directives = { a = "mon", c = "%d %b %y %H:%M UTC", x = "%H/%M/%S", Z = "UTC", ["%"] = "%%" }
for letter in string.gmatch("AbBdFHImMpPSwXyYz", ".") do directives[letter] = "%" .. letter end

local os = {}

function os.time(date)
  if date == nil then return host.now end
  local function field(name, default) return tonumber(date[name] or default) or default end
  return host.utc_seconds(field("year", -1), field("month", -1), field("day", -1),
    field("hour", 12), field("min", 0), field("sec", 0))
end

function os.date(layout, time)
  layout, time = gsub(layout or "%c", "^!+", ""), time or host.now
  if find(layout, "^%*t") then
    local function field(directive) return tonumber(host.format_utc(directive, time)) end
    return {
      year = field("%Y"), month = field("%m"), day = field("%d"), hour = field("%H"), min = field("%M"),
      sec = field("%S"), wday = field("%w") + 1, yday = 0, isdst = false,
    }
  end
  return (gsub(layout, "%%(.)", function(letter)
    return directives[letter] and host.format_utc(directives[letter], time)
  end))
end

if host.open.string and host.open.math and host.open.coroutine then
  function os.difftime(later, earlier) return later - earlier end
end

host.portability(host.warn, os, host.has_global_os)

local kept = {}
for name in string.gmatch([[
  _G _VERSION assert collectgarbage error getfenv getmetatable ipairs load loadstring next os pairs pcall print rawequal
  rawget rawset select setfenv setmetatable table tonumber tostring type unpack xpcall
]], "%S+") do
  kept[name] = true
end
for name in next, _G do
  if not kept[name] then _G[name] = nil end
end

-- This `package` is ours, not LuaJIT's: a literal such as 1LL puts ffi into the real package.loaded.

local loaded, preload = { _G = _G, table = table, os = os }, {}
loaded.package = { loaded = loaded, preload = preload }
_G.package = loaded.package

for name, library in next, optional do
  if host.open[name] then _G[name], loaded[name] = library, library end
end

local never_open = { io = true, debug = true, ffi = true, jit = true, dofile = true, loadfile = true }

local function why_absent(name)
  if optional[name] then
    return "the " .. name .. " library is closed; open it with --lua-allow-openlib=" .. name
  end
  return never_open[name] and name .. " is never available to scripts" or nil
end

function _G.require(name)
  if loaded[name] == nil and preload[name] then loaded[name] = preload[name](name) or true end
  return loaded[name] or error(why_absent(name) or "module '" .. to_text(name) .. "' is not available to scripts", 2)
end

if not host.open.string then
  getmetatable("").__index = function(_, key)
    error("attempt to index a string with '" .. to_text(key) .. "': " .. why_absent("string"), 2)
  end
end

-- A closed library reads as nil, so that a script can test for it. The look-up is noted in case the script then fails.
local last_absent
setmetatable(_G, { __index = function(_, name) last_absent = why_absent(name) or last_absent end })

return function(problem)
  if type(problem) == "table" and not (getmetatable(problem) or {}).__tostring then
    return "the script raised a table as its error; raise a string"
  end
  local message = to_text(problem)
  if last_absent and find(message, "a nil value", 1, true) then return message .. ": " .. last_absent end
  return message
end
