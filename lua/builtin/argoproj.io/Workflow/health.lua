local by_phase = {
  [""] = "Progressing", Pending = "Progressing", Running = "Progressing",
  Succeeded = "Healthy", Failed = "Degraded", Error = "Degraded",
}
local status = obj.status or {}
return { status = by_phase[status.phase or ""] or "Unknown", message = status.message }
