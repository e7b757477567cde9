#pragma once

#include <stop_token>
#include <vector>

#include "policy/plan/live_objects.h"
#include "policy/plan/plan.h"
#include "policy/verdict.h"

namespace projectgate {

struct PlanVerdict {
  bool allowed = true;
  bool is_complete = true;                     // false if it was stopped before the last object
  std::size_t objects = 0;                     // how many the sync writes, of those judged
  std::vector<JudgedObject> findings = {};     // the objects that have any
  std::vector<UsedException> exceptions = {};  // each once, however many objects it applied to
};

// Adds the verdict on one more write of an object to that on its earlier ones.
void add_verdict(JudgedObject& all, JudgedObject one);

// Puts each write of the plan through decide(), one after another, so that a plan holds one worker at most.
// `application` is the one under review, which the snapshot may not have yet, and `manifest` is its object.
PlanVerdict judge_plan(const Plan& plan, const LiveObjects& live, const Application& application,
                       const Snapshot& snapshot, const std::stop_token& stop, const JsonView& manifest = {});

}  // namespace projectgate
