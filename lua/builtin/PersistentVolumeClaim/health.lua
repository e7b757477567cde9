local by_phase = { Bound = "Healthy", Pending = "Progressing", Lost = "Degraded" }
return { status = by_phase[(obj.status or {}).phase] or "Unknown" }
