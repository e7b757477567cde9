#pragma once

#include <string_view>

#include "base/json/field_selection.h"

namespace projectgate {

// Building libjq's values costs more than running most rules, so a worker gets only the fields that can matter.
struct JqReach {
  FieldSelection object;
  FieldSelection old_object;
};

// Such that `program` gives the same outputs on the selected fields as on the whole objects. What is not understood
// selects everything. It evaluates nothing: libjq alone does that.
JqReach reach_of(std::string_view program);

}  // namespace projectgate
