#include "lint/diagnostic.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace projectgate::lint {

std::vector<Diagnostic> in_source_order(std::vector<Diagnostic> problems) {
  std::set<std::tuple<std::string, int, std::string>> seen;
  std::erase_if(problems, [&](const Diagnostic& problem) {
    return !seen.emplace(problem.where.file, problem.where.line, problem.message).second;
  });
  std::ranges::stable_sort(problems, [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.where.file, a.where.line) < std::tie(b.where.file, b.where.line);
  });
  return problems;
}

}  // namespace projectgate::lint
