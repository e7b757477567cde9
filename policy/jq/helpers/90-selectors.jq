# A label without a value in YAML is null, which the API server stores as "".
def _label_map($what):
  if . == null then {}
  elif type == "object" and all(.[]; type == "string" or . == null) then map_values(. // "")
  else error("selected_by: \($what) must be a mapping of strings, such as .metadata.labels")
  end;

def _meets_expression($labels):
  if type != "object" or (.key | type) != "string" or keys - ["key", "operator", "values"] != []
    or (.values // [] | type != "array" or any(.[]; type != "string"))
  then error("selected_by: \(tojson) is not an expression; give it a key, an operator and a list of strings as values")
  elif .operator == "In" or .operator == "NotIn" then
    if (.values | length) == 0 then error("selected_by: the operator \(.operator) needs values")
    else $labels[.key] as $value | any(.values[]; . == $value) == (.operator == "In")
    end
  elif .operator == "Exists" or .operator == "DoesNotExist" then
    if (.values | length) > 0 then error("selected_by: the operator \(.operator) takes no values")
    else ($labels[.key] != null) == (.operator == "Exists")
    end
  else error("selected_by: \(.operator | tojson) is not an operator; use In, NotIn, Exists or DoesNotExist")
  end;

# Every part is tried, so that a malformed one is an error whatever the labels are.
def _selects($labels):
  if . == null then false
  elif type != "object" or keys - ["matchLabels", "matchExpressions"] != [] or (.matchExpressions // [] | type) != "array"
  then error("selected_by: a selector has only a mapping matchLabels and a list matchExpressions; "
             + "for plain labels, such as a Service's selector, write {matchLabels: .spec.selector}")
  else
    [(.matchLabels | _label_map("matchLabels") | to_entries[] | $labels[.key] == .value),
     (.matchExpressions // [] | .[] | _meets_expression($labels))]
    | all(.[]; .)
  end;

def selected_by(selectors):
  _label_map("its input") as $labels | any([selectors | _one_or_many | _selects($labels)][]; .);
