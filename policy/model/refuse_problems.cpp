#include "policy/model/refuse_problems.h"

#include "base/text.h"

namespace projectgate {

Result<void> refuse_problems(std::span<const Problem> problems) {
  if (problems.empty()) return {};
  std::vector<std::string> lines;
  lines.reserve(problems.size());
  for (const Problem& problem : problems) lines.push_back(printable(describe(Error{problem.message, problem.where})));
  return fail("{}", join(lines, "\n"));
}

}  // namespace projectgate
