# The parts are added in whole nanoseconds, so equal durations give the very same double.
def duration:
  def amount: "([0-9]*)(?:\\.([0-9]*))?(ns|us|ms|s|m|h)";
  def nanoseconds:
    . as [$whole, $fraction, $unit]
    | {ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 6e10, h: 36e11}[$unit] as $size
    | ($fraction // "" | .[:18]) as $digits
    | ("0" + $whole | tonumber) * $size + (("0" + $digits | tonumber) * ($size / pow(10; $digits | length)) | floor);
  _text("duration") as $text
  # The micro sign and the Greek letter look alike, and Go takes both.
  | _unsigned | split("\u00b5") | join("u") | split("\u03bc") | join("u")
  | if . == "0" then 0
    elif test("\\A(?:(?=\\.?[0-9])\(amount))+\\z") then [scan(amount) | nanoseconds] | add
    else error("duration: \($text | tojson) is not a duration, such as 90s or 1h30m; the units are h, m, s, ms, us and ns")
    end
  | if . > pow(2; 63) then error("duration: \($text | tojson) is more than the 292 years that a duration can hold")
    elif $text | startswith("-") then 0 - . / 1e9
    else . / 1e9
    end;
