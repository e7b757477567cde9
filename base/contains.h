#pragma once

#include <algorithm>

namespace projectgate {

// C++23's std::ranges::contains.
bool contains(const auto& values, const auto& value) {
  return std::find(std::begin(values), std::end(values), value) != std::end(values);
}

}  // namespace projectgate
