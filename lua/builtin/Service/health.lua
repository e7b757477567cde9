local addresses = ((obj.status or {}).loadBalancer or {}).ingress or {}
local waits = (obj.spec or {}).type == "LoadBalancer" and #addresses == 0
return { status = waits and "Progressing" or "Healthy" }
