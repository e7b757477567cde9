#pragma once

#include <span>
#include <vector>

#include "policy/snapshot.h"
#include "policy/verdict.h"

namespace projectgate {

enum class Rules : std::uint8_t {
  all,
  enforced,
  advisory,  // warn and audit
  of_claim,  // enforced, without messageJq: only whether the project would surely deny the write
};

struct EvaluationOptions {
  JqBudget budget;
  Rules rules = Rules::all;
  bool adopts = false;          // see Attribution
  bool is_deletion = false;     // though the request is an update
  bool of_application = false;  // by the `applications` rules alone
};

struct Evaluation {
  std::vector<Finding> findings;  // each in the mode that its policy gives it
  std::vector<EntryTrace> trace;
};

// What one project has against a write. `applications` are at least one, and all of that project. Its rules run once
// for all of them or, if they read $app, once for each; either way in one call to a worker.
Evaluation evaluate(const Request& request, std::span<const Candidate* const> applications, const Snapshot& snapshot,
                    const EvaluationOptions& options);

}  // namespace projectgate
