-- A stub: projectgate runs the script in the ConfigMap projectgate-actions, and drops these marks.
local prefix, meta, count = "action.projectgate.dev/", obj.metadata, 0
meta.labels, meta.annotations = meta.labels or {}, meta.annotations or {}
for name, value in pairs(actionParams or {}) do
  count = count + 1
  meta.annotations[prefix .. "param-" .. count .. "-name"] = name
  meta.annotations[prefix .. "param-" .. count .. "-value"] = value
end
meta.annotations[prefix .. "params"] = tostring(count)
meta.annotations[prefix .. "name"] = action
meta.annotations[prefix .. "object"] = (meta.uid or "") .. "/" .. (meta.resourceVersion or "")
meta.labels[prefix .. "requested"] = "true"
return obj
