#pragma once

#include <string>
#include <string_view>

namespace projectgate {

// A unified diff with three lines of context, or "" if the lines are equal. An empty text is shown as /dev/null.
// The cost is about linear: a long stretch with no unique line in common is shown as replaced whole.
std::string diff_texts(std::string_view before, std::string_view after, std::string_view label);

}  // namespace projectgate
