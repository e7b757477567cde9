local status = obj.status or {}
local containers = status.containerStatuses or {}
local restart_policy = (obj.spec or {}).restartPolicy

local function health(name, message) return { status = name, message = message or status.message } end

local function stuck_messages()
  local messages = {}
  for _, container in ipairs(containers) do
    local waiting = (container.state or {}).waiting or {}
    local reason = waiting.reason or ""
    if reason:find("^Err") or reason:find("Error$") or reason:find("BackOff$") then
      messages[#messages + 1] = waiting.message or ""
    end
  end
  return messages
end

local function first_failure(statuses)
  for _, container in ipairs(statuses) do
    local ended = (container.state or {}).terminated or {}
    if (ended.message or "") ~= "" then return ended.message end
    if ended.reason == "OOMKilled" then return ended.reason end
    if (ended.exitCode or 0) ~= 0 then
      return string.format("container %q failed with exit code %d", container.name or "", ended.exitCode)
    end
  end
end

local function long_running_health()
  for _, condition in ipairs(status.conditions or {}) do
    if condition.type == "Ready" and condition.status == "True" then return health("Healthy") end
  end
  for _, container in ipairs(containers) do
    if (container.lastState or {}).terminated then return health("Degraded") end
  end
  return health("Progressing")
end

-- A Pod that runs to its end may be a hook, and Degraded would fail the sync while the Pod can still start.
if restart_policy == "Always" then
  local stuck = stuck_messages()
  if #stuck > 0 then return health("Degraded", table.concat(stuck, ", ")) end
end

if status.phase == "Pending" then return health("Progressing") end
if status.phase == "Succeeded" then return health("Healthy") end
if status.phase == "Failed" then
  if (status.message or "") ~= "" then return health("Degraded") end
  return health("Degraded", first_failure(status.initContainerStatuses or {}) or first_failure(containers))
end
if status.phase == "Running" then
  if restart_policy == "Always" then return long_running_health() end
  if restart_policy == "OnFailure" or restart_policy == "Never" then return health("Progressing") end
end
return health("Unknown")
