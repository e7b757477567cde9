#pragma once

#include <string>
#include <vector>

#include "policy/model/field.h"

// The kinds that have a pod template.
namespace projectgate {

const std::vector<GroupKind>& builtin_workloads();

// What a policy's `workloads` add.
struct CustomWorkloads {
  std::vector<GroupKind> kinds = {};
  std::string defs = {};  // the helpers on pods, defined anew for these kinds too; empty if there are none
};

CustomWorkloads read_workloads(const Field& list);

// The `group` and `kind` of `field`, which are no globs.
GroupKind read_group_kind(const Field& field);

}  // namespace projectgate
