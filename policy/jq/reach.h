#pragma once

#include <map>
#include <string_view>

#include "base/json/field_selection.h"
#include "policy/jq/variables.h"

namespace projectgate {

// Building libjq's values costs more than running most rules, so a worker gets only the fields that can matter.
struct JqReach {
  FieldSelection object;
  FieldSelection old_object;
  std::map<RuleVariable, FieldSelection> context = {};  // only the context variables that it may read
  bool may_take_paths = true;                           // as `path`, `del` and the assignments do
};

// Such that `rule`, from prepare_rule(), gives the same outputs on the selected fields as on the whole objects. What is
// not understood, too deep or too costly selects everything. Any thread may call it.
JqReach reach_of(std::string_view rule);

}  // namespace projectgate
