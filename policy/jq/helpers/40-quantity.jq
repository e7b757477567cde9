def _is_digits: . != "" and (explode | min >= 48 and max <= 57);

def _unsigned: if startswith("-") or startswith("+") then .[1:] else . end;

# [power of 10, power of 1024], or null for an unknown suffix.
def _quantity_scale:
  {"": [0, 0], n: [-9, 0], u: [-6, 0], m: [-3, 0], k: [3, 0], M: [6, 0], G: [9, 0], T: [12, 0], P: [15, 0], E: [18, 0],
   Ki: [0, 1], Mi: [0, 2], Gi: [0, 3], Ti: [0, 4], Pi: [0, 5], Ei: [0, 6]}[.]
  // if (startswith("e") or startswith("E")) and (.[1:] | _unsigned | _is_digits)
     then [(.[1:] | ltrimstr("+") | tonumber), 0]
     else null
     end;

def _digits_times_1024:
  reduce (explode | reverse[] | . - 48) as $digit ({carry: 0, text: ""};
    ($digit * 1024 + .carry) as $sum | {carry: ($sum / 10 | floor), text: "\($sum % 10)\(.text)"})
  | "\(.carry)\(.text)";

# Kubernetes keeps nine decimal places, and rounds the rest away from zero.
def _rounded_up_to_nanos($exponent):
  ([length + $exponent + 9, 0] | max) as $kept
  | (("0" + .[:$kept] | tonumber) + (if any(.[$kept:] | explode[]; . != 48) then 1 else 0 end)) / 1e9;

# The digits and the exponent become a number in one step, so equal quantities give the very same double.
# Multiplying would not: 700 * 0.001 is more than 0.7.
def _any_quantity:
  _text("quantity") as $text
  | _unsigned
  | (explode | map(. == 46 or (. >= 48 and . <= 57)) + [false] | index(false)) as $length
  | (.[:$length] | split(".")) as [$whole, $fraction, $extra]
  | (.[$length:] | _quantity_scale) as [$decimal, $binary]
  | ("" + $whole + $fraction)
  | if . == "" or $extra != null or $decimal == null
    then error("quantity: \($text | tojson) is not a quantity, such as 500m or 2Gi")
    else .
    end
  | ($decimal - ($fraction | length)) as $exponent
  | if $exponent < -9 then reduce range($binary) as $_ (.; _digits_times_1024) | _rounded_up_to_nanos($exponent)
    else ("\(.)e\($exponent)" | tonumber) * pow(1024; $binary)
    end
  | if $binary > 0 and . > 9223372036854775807 then pow(2; 63) else . end
  | if $text | startswith("-") then 0 - . else . end;

# Nearly all are a short whole number with Ki, Mi, Gi, m or nothing after it. Those take half the time.
def quantity:
  if type == "number" then .
  elif type != "string" or length > 9 then _any_quantity
  else
    {Ki: 1024, Mi: 1048576, Gi: 1073741824}[.[-2:]] as $unit
    | (if $unit then .[:-2] else rtrimstr("m") end) as $digits
    | if $digits | _is_digits
      then ($digits | tonumber) * ($unit // 1) / (if endswith("m") then 1000 else 1 end)
      else _any_quantity
      end
  end;

# Whole units and billionths are added apart, as integers, so that 100m and 200m make exactly 300m.
def quantity_sum(f):
  reduce (f | quantity) as $value ([0, 0];
    ($value | floor) as $whole | [.[0] + $whole, .[1] + (($value - $whole) * 1e9 | round)])
  | if .[0] | fabs < 9e6 then (.[0] * 1e9 + .[1]) / 1e9 else .[0] + .[1] / 1e9 end;
