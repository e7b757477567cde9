-- autoscaling/v1 has no field for conditions, so the API server keeps them in an annotation, as JSON.
local annotation = "autoscaling.alpha.kubernetes.io/conditions"

local function utf8_of(code)
  local function tail(shift) return 0x80 + math.floor(code / 2 ^ shift) % 0x40 end
  if code < 0x80 then return string.char(code) end
  if code < 0x800 then return string.char(0xC0 + math.floor(code / 2 ^ 6), tail(0)) end
  return string.char(0xE0 + math.floor(code / 2 ^ 12), tail(6), tail(0))
end

local function unescaped(text)
  text = text:gsub("\\([^u])", { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ["/"] = "/" })
  return (text:gsub("\\u(%x%x%x%x)", function(digits) return utf8_of(tonumber(digits, 16)) end))
end

-- Reads a list of flat maps, and keeps their strings. Nil for anything else.
local function parse_conditions(json)
  -- Once the strings are set aside, no quote or brace in a message can be taken for syntax.
  local strings = {}
  local shape = json:gsub('\\(["\\])', { ['"'] = "\\u0022", ["\\"] = "\\u005c" }):gsub('"([^"]*)"', function(text)
    strings[#strings + 1] = unescaped(text)
    return "$" .. #strings
  end):gsub("%s", "")
  if shape ~= "null" and not shape:gsub("%b{}", ""):find("^%[,*%]$") then return nil end

  local conditions = {}
  for members in shape:gmatch("%b{}") do
    local condition = {}
    for key, value in members:gmatch("%$(%d+):%$(%d+)") do
      condition[strings[tonumber(key)]:lower()] = strings[tonumber(value)]
    end
    conditions[#conditions + 1] = condition
  end
  return conditions
end

local conditions = (obj.status or {}).conditions or {}
if obj.apiVersion == "autoscaling/v1" then
  conditions = parse_conditions(((obj.metadata or {}).annotations or {})[annotation] or "[]")
  if not conditions then
    return { status = "Unknown", message = "the annotation " .. annotation .. " is not a JSON list of conditions" }
  end
end

local failures = {
  AbleToScale = { FailedGetScale = true, FailedUpdateScale = true },
  ScalingActive = { FailedGetResourceMetric = true, InvalidSelector = true },
}

-- The first condition that says anything decides, even if a later one reports a failure.
for _, condition in ipairs(conditions) do
  if (failures[condition.type] or {})[condition.reason] then
    return { status = "Degraded", message = condition.message }
  end
  if condition.status == "True" and (condition.type == "AbleToScale" or condition.type == "ScalingLimited") then
    return { status = "Healthy", message = condition.message }
  end
end
return { status = "Progressing", message = "Waiting to Autoscale" }
