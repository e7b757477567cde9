#pragma once

#include "base/compare/secret_mask.h"
#include "diff/ignored_differences.h"
#include "diff/report/report.h"
#include "diff/surroundings.h"

namespace projectgate::diff {

struct Comparison {
  const ObjectsByIdentity& live;
  const ObjectsByIdentity& proposed;
  const Verdicts& verdicts;
  const IgnoredDifferences& ignored;
  const SecretMask& mask;
};

// Adds each change, with its diff and its verdict, and the findings on all else that the sync writes.
void compare(const Comparison& comparison, ApplicationReport& report);

}  // namespace projectgate::diff
