#pragma once

#include <algorithm>
#include <string_view>

// Stand-ins for C++23's std::ranges::contains, string::contains and append_range.
namespace projectgate {

bool contains(const auto& values, const auto& value) {
  return std::find(std::begin(values), std::end(values), value) != std::end(values);
}

bool has_text(std::string_view text, const auto& part) {
  return text.find(part) != std::string_view::npos;
}

void append(auto& to, const auto& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace projectgate
