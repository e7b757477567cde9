#pragma once

#include <map>
#include <memory>
#include <string>

namespace projectgate {

// Part of a JSON value. A selected value always keeps its type, and a scalar its content; an object or an array keeps
// only what is named here.
struct FieldSelection {
  bool whole = false;
  std::size_t depth = 0;  // below the root
  std::map<std::string, std::unique_ptr<FieldSelection>, std::less<>> members = {};
  std::unique_ptr<FieldSelection> each = {};  // of every item or member
};

}  // namespace projectgate
