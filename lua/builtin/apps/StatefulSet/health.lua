if obj.apiVersion ~= "apps/v1" then
  return { status = "Unknown", message = "unsupported StatefulSet GVK: " .. obj.apiVersion .. ", Kind=StatefulSet" }
end

local metadata, spec, status = obj.metadata or {}, obj.spec or {}, obj.status or {}
local function health(name, ...) return { status = name, message = string.format(...) } end

local observed = status.observedGeneration or 0
if observed == 0 or observed < (metadata.generation or 0) then
  return health("Progressing", "Waiting for statefulset spec update to be observed...")
end

local wanted, ready, updated = spec.replicas or 0, status.readyReplicas or 0, status.updatedReplicas or 0
if ready < wanted then return health("Progressing", "Waiting for %d pods to be ready...", wanted - ready) end

local strategy = spec.updateStrategy or {}
if strategy.type == "OnDelete" then return health("Healthy", "statefulset has %d ready pods", ready) end

if strategy.type == "RollingUpdate" and strategy.rollingUpdate then
  -- Pods below the partition keep their revision. Without a partition, Argo CD waits for none.
  local due = wanted - (strategy.rollingUpdate.partition or wanted)
  if updated < due then
    return health("Progressing",
      "Waiting for partitioned roll out to finish: %d out of %d new pods have been updated...", updated, due)
  end
  return health("Healthy", "partitioned roll out complete: %d new pods have been updated...", updated)
end

local revision = status.updateRevision or ""
if revision ~= (status.currentRevision or "") then
  return health("Progressing", "waiting for statefulset rolling update to complete %d pods at revision %s...",
    updated, revision)
end
return health("Healthy", "statefulset rolling update complete %d pods at revision %s...",
  status.currentReplicas or 0, revision)
