def _matches_stars($pattern):
  ($pattern | split("*")) as $parts
  | if ($parts | length) < 2 then . == $pattern
    elif startswith($parts[0]) then
      reduce ($parts[1:-1][] | select(. != "")) as $part (.[($parts[0] | length):];
        if . == null then null else split($part) | if length < 2 then null else .[1:] | join($part) end end)
      | . != null and endswith($parts[-1])
    else false
    end;

def _glob_as_regex:
  def literal: if . < 48 or (. > 57 and . < 65) or (. > 90 and . < 97) or (. > 122 and . < 128)
               then [92, .] else [.] end | implode;
  . as $pattern
  | reduce explode[] as $code ({regex: "", braces: 0};
      ([$code] | implode) as $char
      | if .escaped then .escaped = false | .regex += ($code | literal)
        elif $char == "\\" then .escaped = true
        elif .class then
          if $char == "]" then .class = false | .regex += "]"
          elif ($char == "!" or $char == "^") and .class == (.regex | length) then .regex += "^"
          elif $char == "-" then .regex += "-"
          else .regex += ($code | literal)
          end
        elif $char == "[" then .regex += "[" | .class = (.regex | length)
        elif $char == "*" then .regex += "[\\s\\S]*"
        elif $char == "?" then .regex += "[\\s\\S]"
        elif $char == "{" then .braces += 1 | .regex += "(?:"
        elif $char == "," and .braces > 0 then .regex += "|"
        elif $char == "}" and .braces > 0 then .braces -= 1 | .regex += ")"
        else .regex += ($code | literal)
        end)
  | if .escaped or .class or .braces > 0 then error("glob: \($pattern | tojson) is malformed")
    else "\\A\(.regex)\\z"
    end;

# libjq compiles a regex on each use, so a pattern with nothing but stars does without one.
def glob(patterns):
  _text("glob") as $text
  | any(patterns | _one_or_many | _text("glob");
      . as $pattern
      | if contains("?") or contains("[") or contains("{") or contains("\\")
        then _glob_as_regex as $regex | $text | test($regex)
        else $text | _matches_stars($pattern)
        end);
