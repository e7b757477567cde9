-- Warns of calls that work here and fail in Argo CD. Each call still gives its result.
local warn, os, has_global_os = ...

local next, select, type = next, select, type

-- `check` sees the arguments of each call, and returns a warning or nothing.
local function watch(library, name, check)
  local original = library[name]
  if not original then return end
  library[name] = function(...)
    local warning = check(...)
    if warning then warn(warning) end
    return original(...)
  end
end

local libraries = { _G = _G, coroutine = coroutine, math = math, os = os, string = string, table = table }
local function title(library, name) return library == "_G" and name or library .. "." .. name end

-- gopher-lua does not turn text into an integer argument, and every parameter of an action is text.
for library, functions in next, {
  _G = { error = { 2 }, tonumber = { 2 }, unpack = { 2, 3 } },
  math = { ldexp = { 2 }, random = { 1, 2 }, randomseed = { 1 } },
  os = { date = { 2 } },
  string = { byte = { 2, 3 }, find = { 3 }, gsub = { 4 }, match = { 3 }, rep = { 2 }, sub = { 2, 3 } },
  table = { concat = { 3, 4 }, remove = { 2 } },
} do
  for name, positions in next, functions do
    watch(libraries[library], name, function(...)
      for index = 1, #positions do
        if type((select(positions[index], ...))) == "string" then
          return "Argo CD takes no string as argument " .. positions[index] .. " of " .. title(library, name)
            .. "; convert it with tonumber"
        end
      end
    end)
  end
end

for library, names in next, { coroutine = { "isyieldable" }, table = { "foreach", "foreachi", "move" } } do
  for _, name in next, names do
    local fix = library == "table" and "write a for loop" or "use coroutine.running"
    watch(libraries[library], name, function() return "Argo CD has no " .. title(library, name) .. "; " .. fix end)
  end
end

-- The usual cause is a string.match that found nothing.
local function no_value(name)
  return name .. " got no value, not even nil, which fails in Argo CD; put the call that gives it in parentheses"
end

for _, name in next, { "tonumber", "tostring", "type" } do
  local original = _G[name]
  _G[name] = function(...)
    if select("#", ...) > 0 then return original(...) end
    warn(no_value(name))
    return original(nil)
  end
end

local insert = table.insert
function table.insert(list, ...)
  local count = select("#", ...)
  if count == 0 then return warn(no_value("table.insert")) end
  if count == 2 and type((...)) == "string" then
    warn("Argo CD takes no string as the position of table.insert; convert it with tonumber")
  end
  return insert(list, ...)
end

watch(_G, "load", function(chunk)
  return type(chunk) == "string" and "Argo CD's load takes no string; use loadstring"
end)
watch(_G, "xpcall", function(...)
  return select("#", ...) > 2 and "Argo CD's xpcall passes no arguments on; wrap the call in a function"
end)
watch(os, "date", function(...)
  local count, layout, time = select("#", ...), ...
  return (count > 0 and layout == nil or count > 1 and time == nil) and "Argo CD's os.date takes no nil; leave it out"
end)
watch(table, "remove", function(...)
  local count, _, position = select("#", ...), ...
  return count > 1 and position == nil and "Argo CD's table.remove takes no nil as its position; leave it out"
end)
watch(table, "sort", function(...)
  local count, _, order = select("#", ...), ...
  return count > 1 and order == nil and "Argo CD's table.sort takes no nil as its order; leave it out"
end)
watch(table, "concat", function(list, separator, first)
  if type(separator) == "number" then return "Argo CD takes no number as table.concat's separator; use tostring" end
  -- Each item and each separator takes one of the 5,120 slots of gopher-lua's stack.
  return type(list) == "table" and not first and #list > 2500
    and "Argo CD's table.concat overflows at about 2,500 items; join them with .. in a loop"
end)
watch(string, "char", function(...)
  for _, code in next, { ... } do
    if type(code) == "string" then return "Argo CD's string.char takes no string; convert it with tonumber" end
  end
end)
watch(string, "gsub", function(_, _, replacement)
  return type(replacement) == "number" and "Argo CD takes no number as string.gsub's replacement; use tostring"
end)

local gmatch = string.gmatch
function string.gmatch(...)
  local step = gmatch(...)
  return function(state)
    if not state then warn("Argo CD's string.gmatch works only in a for loop; use one, or string.match") end
    return step()
  end, true
end
string.gfind = string.gmatch

-- Argo CD has a global `os` only where it opens every library.
_G.os = has_global_os and os or {}
if not has_global_os then
  for name, original in next, os do
    _G.os[name] = original
    watch(_G.os, name, function()
      return "os." .. name .. ' fails in Argo CD, which has no global os; first write local os = require("os")'
    end)
  end
end
