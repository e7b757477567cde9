#include "policy/model/refuse_problems.h"

#include "base/text.h"

namespace projectgate {

Result<void> refuse_problems(std::span<const Problem> problems) {
  if (problems.empty()) return {};
  const auto line = [](const Problem& problem) { return printable(describe(Error{problem.message, problem.where})); };
  return fail("{}", join(problems, "\n", line));
}

}  // namespace projectgate
