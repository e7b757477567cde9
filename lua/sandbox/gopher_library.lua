-- Makes conversions, `string` and `math` give gopher-lua's results, where those differ from LuaJIT's.
local error, select, tonumber, tostring, type = error, select, tonumber, tostring, type
local abs, floor, fmod, huge = math.abs, math.floor, math.fmod, math.huge
local byte, find, format, gsub, match = string.byte, string.find, string.format, string.gsub, string.match

local function is_integer(value)
  return type(value) == "number" and value == floor(value) and abs(value) < 2 ^ 63
end

-- Go writes the fewest digits that read back as the same number.
local function float_text(number)
  if number ~= number then return "NaN" end
  if abs(number) == huge then return number > 0 and "+Inf" or "-Inf" end
  for digits = 1, 17 do
    local text = format("%." .. digits - 1 .. "e", number)
    if tonumber(text) == number then return abs(number) >= 1e6 and text or format("%." .. digits .. "g", number) end
  end
end

local function to_text(value)
  if type(value) ~= "number" then return tostring(value) end
  return is_integer(value) and format("%d", value) or float_text(value)
end
_G.tostring = to_text

function _G.tonumber(value, base)
  if type(value) == "string" and base == nil then
    local plain = find(value, ".", 1, true) or find(value, "^%s*[-+]?%d+%s*$") or find(value, "^%s*0[xX]%x+%s*$")
    if not plain then return nil end
  end
  return tonumber(value, base)
end

local escapes = {
  ["\a"] = "\\a", ["\b"] = "\\b", ["\f"] = "\\f", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t", ["\v"] = "\\v",
  ['"'] = '\\"', ["\\"] = "\\\\",
}

local function go_quoted(text)
  return '"' .. gsub(text, '[%c"\\]', function(char) return escapes[char] or format("\\x%02x", byte(char)) end) .. '"'
end

local function format_one(options, verb, value)
  if verb == "v" and type(value) == "number" then
    if is_integer(value) then return format("%" .. options .. "d", value) end
    if find(options, ".", 1, true) then return format("%" .. options .. "g", value) end
  end
  if verb == "q" then value = go_quoted(to_text(value)) end
  if verb == "v" or verb == "s" or verb == "q" or (verb == "t" and type(value) == "boolean") then
    return format("%" .. options .. "s", to_text(value))
  end
  return format("%" .. options .. verb, value)
end

-- gopher-lua hands the layout to Go's Sprintf, which reports a mistake in its result.
function string.format(layout, ...)
  if type(layout) ~= "string" then return format(layout) end
  local values, count, used = { ... }, select("#", ...), 0
  return (gsub(layout, "%%([-+ #%d.]*)(.?)", function(options, verb)
    if verb == "%" then return "%" end
    if verb == "" then return "%!(NOVERB)" end
    used = used + 1
    if used > count then return "%!" .. verb .. "(MISSING)" end
    local value = values[used]
    -- LuaJIT gets one value at a time, so its own error would name the wrong argument.
    if find(verb, "[cdiouxXeEfgG]") and not tonumber(value) then
      error(format("bad argument #%d to 'format' (number expected, got %s)", used + 1, type(value)), 0)
    end
    return format_one(options, verb, value)
  end))
end

-- Without a match, there is no result at all, not even nil.
local function captures(...)
  if ... then return ... end
end
function string.match(...) return captures(match(...)) end

-- Unlike fmod, it takes the sign of the divisor.
function math.mod(dividend, divisor)
  local rest = fmod(dividend, divisor)
  return rest * divisor < 0 and rest + divisor or rest
end
