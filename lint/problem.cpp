#include "lint/problem.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace projectgate::lint {

std::vector<Problem> in_source_order(std::vector<Problem> problems) {
  std::set<std::tuple<std::string, int, std::string>> seen;
  std::erase_if(problems, [&](const Problem& problem) {
    return !seen.emplace(problem.where.file, problem.where.line, problem.message).second;
  });
  std::stable_sort(problems.begin(), problems.end(), [](const Problem& a, const Problem& b) {
    return std::tie(a.where.file, a.where.line) < std::tie(b.where.file, b.where.line);
  });
  return problems;
}

}  // namespace projectgate::lint
