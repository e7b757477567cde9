#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/json/json.h"

namespace projectgate::lua {

// The keys and indexes that lead to a field. "*" stands for any.
using FieldMask = std::vector<std::string>;

// From a JSON pointer, such as "/metadata/annotations/example.com~1run-at".
Result<FieldMask> parse_mask(const std::string& pointer);

struct Comparison {
  std::vector<FieldMask> masks;
  bool exact = false;  // a field that `expected` leaves out must be absent
};

// One line for each field in which an action's output is not as expected. `at_another_time` is the output of a second
// run: what differs between the two depends on the clock, and may have any value.
std::vector<std::string> compare_output(const Json& expected, const Json& actual, const Json& at_another_time,
                                        const Comparison& comparison);

}  // namespace projectgate::lua
