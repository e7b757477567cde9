# Each of these gives null for text that is malformed.

def _decimal_up_to($most):
  if _is_digits and length <= 3 and (. == "0" or (startswith("0") | not)) and tonumber <= $most then tonumber else null end;

def _four_bits:
  ["0000", "0001", "0010", "0011", "0100", "0101", "0110", "0111",
   "1000", "1001", "1010", "1011", "1100", "1101", "1110", "1111"][.];

def _all_joined: if any(.[]; . == null) then null else add // "" end;

def _ipv4_bits:
  split(".")
  | if length != 4 then null
    else map(_decimal_up_to(255) | if . == null then null else (. / 16 | floor | _four_bits) + (. % 16 | _four_bits) end)
      | _all_joined
    end;

def _ipv6_bits:
  def digit: if . >= 48 and . <= 57 then . - 48 | _four_bits elif . >= 97 and . <= 102 then . - 87 | _four_bits else null end;
  def group:
    if contains(".") then _ipv4_bits
    elif length < 1 or length > 4 then null
    else ("000" + .)[-4:] | explode | map(digit) | _all_joined
    end;
  # Only the last group may be written as an IPv4 address.
  if any(split(":")[:-1][]; contains(".")) then null
  else
    [ascii_downcase | split("::")[] | split(":") | map(group) | _all_joined]
    | (128 - (map(length) | add)) as $left_out
    | if length == 1 and $left_out == 0 then .[0]
      elif length == 2 and $left_out > 0 then [.[0], "0" * $left_out, .[1]] | _all_joined
      else null
      end
  end;

# The family, then the bits that all addresses of the range share. So a range holds those whose prefix starts with its own.
# Programs disagree on what 010.0.0.1 and ::ffff:10.0.0.1 mean, so no answer about them would be safe.
def _cidr_prefix($helper):
  _text($helper) as $text
  | split("/") as [$address, $size, $extra]
  | ($address // "" | if length > 45 then null elif contains(":") then _ipv6_bits else _ipv4_bits end) as $bits
  | ($bits | length) as $width
  | (if $size == null then $width else $size | _decimal_up_to($width) end) as $shared
  | if $bits == null or $shared == null or $extra != null then
      error("\($helper): \($text | tojson) is not an IP address or a range, such as 10.0.0.1, 10.0.0.0/8 or fd00::/8"
            + if test("(\\A|[./])0[0-9]+(\\z|[./])") then "; remove the leading zeros" else "" end)
    elif $bits | startswith("0" * 80 + "1" * 16) then
      error("\($helper): \($text | tojson) is an IPv4-mapped address; write it as IPv4")
    else "\($width):\($bits[:$shared])"
    end;

def in_cidr(ranges):
  _cidr_prefix("in_cidr") as $own
  | any([ranges | _one_or_many | _cidr_prefix("in_cidr")][]; . as $range | $own | startswith($range));

def overlaps_cidr(ranges):
  _cidr_prefix("overlaps_cidr") as $own
  | any([ranges | _one_or_many | _cidr_prefix("overlaps_cidr")][];
      . as $range | startswith($own) or ($own | startswith($range)));
