if obj.apiVersion ~= "apps/v1" then
  return { status = "Unknown", message = "unsupported DaemonSet GVK: " .. obj.apiVersion .. ", Kind=DaemonSet" }
end

local metadata, spec, status = obj.metadata or {}, obj.spec or {}, obj.status or {}
if (status.observedGeneration or 0) < (metadata.generation or 0) then
  return {
    status = "Progressing",
    message = "Waiting for rollout to finish: observed daemon set generation less than desired generation",
  }
end

local wanted = status.desiredNumberScheduled or 0
local updated, available = status.updatedNumberScheduled or 0, status.numberAvailable or 0
local updates = string.format("%d out of %d new pods have been updated", updated, wanted)
if (spec.updateStrategy or {}).type == "OnDelete" then
  return { status = "Healthy", message = "daemon set " .. updates }
end

local function waiting(progress)
  local message = string.format("Waiting for daemon set %q rollout to finish: %s...", metadata.name or "", progress)
  return { status = "Progressing", message = message }
end

if updated < wanted then return waiting(updates) end
if available < wanted then return waiting(string.format("%d of %d updated pods are available", available, wanted)) end
return { status = "Healthy" }
