#pragma once

#include <functional>
#include <string_view>

#include "lint/infer/inferred.h"

namespace projectgate::lint {

// What a call's argument, by its position, gives for an input.
using ArgumentOf = std::function<Inferred(std::size_t position, const Inferred& input)>;

// What one of jq's functions, or one of our helpers, gives. A function that is not known here may give anything.
Inferred result_of_call(std::string_view name, std::size_t arity, const Inferred& input, const ArgumentOf& argument);

}  // namespace projectgate::lint
