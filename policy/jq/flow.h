#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/json/field_selection.h"

namespace projectgate {

// What may come out of a jq expression, as far as reach_of() needs to know: each value is either the one at one of
// `places` in an object, or is made of nothing but values that are selected whole.
struct JqFlow {
  std::vector<FieldSelection*> places = {};
  bool is_constant = false;  // one scalar, written in the program
  bool is_number = false;    // of a constant
  std::optional<std::string_view> text = {};

  // For any use that looks inside the values. Gives the flow of what is made from them.
  JqFlow consume() const;
  JqFlow member(std::string_view key) const;
  JqFlow each() const;
  JqFlow at(const JqFlow& index) const;
  JqFlow with(const JqFlow& other) const;
};

}  // namespace projectgate
