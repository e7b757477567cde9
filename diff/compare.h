#pragma once

#include "base/compare/secret_mask.h"
#include "diff/report/report.h"
#include "diff/surroundings.h"

namespace projectgate::diff {

struct Comparison {
  const ObjectsByIdentity& live;
  const ObjectsByIdentity& proposed;
  RequestBuilder requests;
  const Surroundings* after;  // without them, nothing is judged
  // Those of the live side, if rules read any: an object that stays the same may then have a finding that is new.
  const Surroundings* before;
  // With another project or cluster, objects that stay the same are judged too.
  bool moved;
  const SecretMask& mask;
};

// Adds each change, with its diff and its verdict.
Result<void> compare(Comparison comparison, ApplicationReport& report);

}  // namespace projectgate::diff
