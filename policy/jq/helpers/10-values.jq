# Names that start with an underscore are not for rules: they may change.

def _text($helper):
  if type == "string" then .
  elif . == null then error("\($helper): the value is missing; check the path, or give a default with //")
  else error("\($helper): expected a string, not \(tojson)")
  end;

def _one_or_many: if type == "array" then .[] else . end;

# Each value of a parameter, with {project} and {namespace} filled in.
def _expanded:
  _one_or_many | _text("params")
  | split("{project}") | join($project)
  | split("{namespace}") | join($namespace);

def _listed(f): [f] | unique | join(", ");

def _group: .apiVersion // "" | split("/") | if length == 2 then .[0] else "" end;

def _unknown_kind($helper; $wanted):
  if type == "object" and has("kind")
  then error("\($helper): \(.apiVersion) \(.kind) is not \($wanted); narrow the entry's group and kind")
  else error("\($helper): needs the whole object as its input")
  end;

# path() refuses a constant such as "spec.replicas", which would never differ.
def changed(f):
  [path(f)] as $_ | if $oldObject == null then any(f; . != null) else [f] != [$oldObject | f] end;
