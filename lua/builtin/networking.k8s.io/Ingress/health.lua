local addresses = ((obj.status or {}).loadBalancer or {}).ingress or {}
return { status = #addresses > 0 and "Healthy" or "Progressing" }
