local replicas = tonumber(actionParams.replicas or "")
if not (replicas and replicas >= 0 and replicas < 2 ^ 31 and replicas % 1 == 0) then
  error("the parameter replicas must be a whole number, 0 or more")
end
obj.spec.replicas = replicas
return obj
