#pragma once

#include <functional>
#include <string_view>

#include "lint/infer/jq_value.h"

namespace projectgate::lint {

// What a call's argument, by its position, gives for an input.
using ArgumentOf = std::function<JqValue(std::size_t position, const JqValue& input)>;

// What one of jq's functions, or one of our helpers, gives. A function that is not known here may give anything.
JqValue result_of_call(std::string_view name, std::size_t arity, const JqValue& input, const ArgumentOf& argument);

}  // namespace projectgate::lint
